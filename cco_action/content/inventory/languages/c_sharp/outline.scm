(class_declaration name: (_) @name body: (_) @body) @suite
(struct_declaration name: (_) @name body: (_) @body) @suite
(record_declaration name: (_) @name body: (_) @body) @suite
(method_declaration name: (_) @name parameters: (_) @parameters body: (_) @body) @function

(property_declaration name: (_) @name) @definition
(field_declaration (variable_declaration (variable_declarator name: (_) @name))) @definition
(enum_member_declaration name: (_) @name) @definition

(using_directive [(identifier) (qualified_name)] @module)
