(mod_item name: (_) @name body: (_) @body) @suite
(function_item name: (_) @name parameters: (_) @parameters body: (_) @body) @function

(struct_item name: (_) @name) @definition
(enum_item name: (_) @name) @definition
(enum_variant name: (_) @name) @definition
(field_declaration name: (_) @name) @definition
(const_item name: (_) @name) @definition
(static_item name: (_) @name) @definition
(macro_definition name: (_) @name) @definition

(use_declaration argument: (_) @module)
(mod_item name: (_) @module !body)
