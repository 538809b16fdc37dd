;;; Outline
(jsx_attribute . (_) @target) @binding @attribute
(jsx_expression) @wrapper

;;; Statements
[(jsx_element) (jsx_self_closing_element)] @item
(jsx_element (jsx_expression) @item)
(jsx_element) @markup
(jsx_text) @markup.text
