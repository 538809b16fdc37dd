;;; Outline
(function_declaration name: (identifier) @name) @function
(function_declaration name: (_ table: (_) @owner [field: (_) method: (_)] @name)) @function
(function_definition) @closure
(assignment_statement (variable_list . (_) @target)) @binding
(field name: (_) @target) @binding @entry
[(expression_list) (parenthesized_expression)] @wrapper
(arguments) @arguments
(parameters (_) @parameter) @parameters
(comment) @comment

["if" "elseif" "for" "while" "until" "and" "or"] @decision

;;; Statements
(block) @block
(table_constructor) @list
(elseif_statement) @statement
(else_statement) @else
(string) @string
(parenthesized_expression ["(" ")"] @layout)
(empty_statement) @layout

(if_statement condition: (_) @condition) @if
(elseif_statement condition: (_) @condition) @if
(while_statement condition: (_) @condition) @loop
(for_statement) @loop
[(return_statement) (break_statement)] @exit @jump
(do_statement body: (block . (return_statement))) @exit @jump
(goto_statement) @exit
((function_call name: (_) @_f) @exit @raise (#any-of? @_f "error" "os.exit"))
(label_statement) @label

(function_call name: [(identifier) @callee (dot_index_expression field: (_) @callee) (method_index_expression method: (_) @callee)])
((variable_declaration) @import (#match? @import "^local \\w+ = require\\b"))
; After `ok, err = pcall(...)`.
((if_statement condition: (_) @_c !alternative) @handler (#match? @_c "^(?:not ok|err)$"))

;;; Tests
((function_call name: (_) @_f arguments: (arguments . (string) @title)) @test (#any-of? @_f "it" "test"))
((function_call name: (_) @_f arguments: (arguments . (string) @title)) @suite (#any-of? @_f "describe" "context"))
((function_call name: (_) @_f) @assertion (#match? @_f "^(?:\\w+\\.)?assert"))
((function_call name: (_) @skip) (#eq? @skip "pending"))
