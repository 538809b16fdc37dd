;;; Outline
(field_definition property: (_) @target) @binding
