; A call that may declare a test stands by itself, is what a short function gives, or is followed by an option.
(expression_statement [(call_expression) @call (await_expression (call_expression) @call)])
(arrow_function body: (call_expression) @call)
(expression_statement (call_expression function: (member_expression object: (call_expression) @call)))

(class_declaration name: (_) @name body: (_) @body) @suite
(function_declaration name: (_) @name parameters: (_) @parameters body: (_) @body) @function
(method_definition name: (_) @name parameters: (_) @parameters body: (_) @body) @function
(variable_declarator
  name: (identifier) @name
  value: [
    (arrow_function parameters: (_)? @parameters parameter: (_)? @parameters body: (_) @body)
    (function_expression parameters: (_) @parameters body: (_) @body)
  ]) @function

(variable_declarator name: (identifier) @name) @definition
(assignment_expression left: (member_expression property: (_) @name)) @definition
(pair key: (_) @name value: [(arrow_function) (function_expression)]) @definition

(import_statement source: (_) @module)
(import_statement
  (import_clause (named_imports (import_specifier name: (_) @member alias: (_)? @alias)))
  source: (_) @module)
(export_statement source: (_) @module)
(call_expression function: (import) arguments: (arguments (string) @module))
(call_expression function: (identifier) @loader arguments: (arguments (string) @module) (#eq? @loader "require"))
