(abstract_class_declaration name: (_) @name body: (_) @body) @suite
(interface_declaration name: (_) @name) @definition
(type_alias_declaration name: (_) @name) @definition
(enum_declaration name: (_) @name) @definition
(public_field_definition name: (_) @name) @definition
