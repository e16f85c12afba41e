(class_declaration name: (_) @name body: (_) @body) @suite
(interface_declaration name: (_) @name body: (_) @body) @suite
(record_declaration name: (_) @name body: (_) @body) @suite
(enum_declaration name: (_) @name body: (_) @body) @suite
(method_declaration name: (_) @name parameters: (_) @parameters body: (_) @body) @function

(method_declaration name: (_) @name !body) @definition
(field_declaration declarator: (variable_declarator name: (_) @name)) @definition
(enum_constant name: (_) @name) @definition

(package_declaration [(identifier) (scoped_identifier)] @module)
(import_declaration (scoped_identifier) @module)
