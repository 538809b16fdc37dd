;;; Outline
(abstract_class_declaration name: (_) @name) @type
(public_field_definition name: (_) @target) @binding
[(as_expression) (satisfies_expression)] @wrapper
(required_parameter "=" @decision)
(optional_parameter "=" @decision)

;;; Statements
[(interface_body) (enum_body)] @block
(object_type) @list
(union_type . "|" @layout)
(parenthesized_type ["(" ")"] @layout)
(template_literal_type) @string
[(type_annotation) (type_arguments) (type_parameters)] @hint
[(interface_declaration) (type_alias_declaration)] @hint @label @declaration
[(function_signature) (method_signature) (abstract_method_signature) (property_signature)] @declaration
(public_field_definition !value) @declaration
