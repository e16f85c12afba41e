(function_declaration name: (_) @name parameters: (_) @parameters body: (_) @body) @function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @owner))
  name: (_) @name
  parameters: (_) @parameters
  body: (_) @body) @function

; A subtest with a fixed name. One with a computed name runs the rows of a table.
(call_expression
  arguments: (argument_list . [(interpreted_string_literal) (raw_string_literal)] . (func_literal))) @call

(type_spec name: (_) @name) @definition
(const_spec name: (_) @name) @definition
(var_spec name: (_) @name) @definition
(field_declaration name: (_) @name) @definition

(import_spec path: (_) @module)
