(call block: (_)) @call
(call !receiver !block method: (identifier) @keyword
  (#any-of? @keyword "it" "xit" "specify" "it_behaves_like" "include_examples")) @call

(class name: (_) @name body: (_) @body) @suite
(module name: (_) @name body: (_) @body) @suite
(method name: (_) @name parameters: (_)? @parameters body: (_)? @body) @function
(singleton_method name: (_) @name parameters: (_)? @parameters body: (_)? @body) @function

(assignment left: (constant) @name) @definition

(call !receiver method: (identifier) @loader arguments: (argument_list (string) @module)
  (#any-of? @loader "require" "require_relative"))
