;;; Outline
(function_declaration name: (_) @name body: (_)) @function
(method_declaration receiver: (parameter_list . (_) @owner) name: (_) @name body: (_)) @function
(func_literal) @closure
(short_var_declaration left: (_) @target) @binding
(assignment_statement left: (_) @target) @binding
(var_spec . name: (_) @target) @binding
(keyed_element . (_) @target) @binding @entry
[(parenthesized_expression) (expression_list) (literal_element)] @wrapper
(argument_list) @arguments
(_ parameters: (parameter_list) @parameters)
(parameter_declaration name: (_) @parameter)
(parameter_declaration !name) @parameter
(variadic_parameter_declaration) @parameter
(comment) @comment

["if" "for" "case" "&&" "||"] @decision

;;; Statements
[(statement_list) (field_declaration_list) (import_spec_list) (var_spec_list)] @block
(literal_value) @list
[(expression_case) (type_case) (communication_case) (default_case) (const_spec) (method_elem)] @statement
(if_statement "else" @else)
(if_statement alternative: (if_statement) @statement)
(labeled_statement label: (_) (_) @statement) @label
[(interpreted_string_literal) (raw_string_literal) (rune_literal)] @string
(parenthesized_expression ["(" ")"] @layout)
; Generators take the comment after a constant for its text.
(const_declaration (const_spec) . (comment) @inspected)

(if_statement condition: (_) @condition) @if
(if_statement initializer: (_) @initializer)
(for_statement) @loop
(for_statement . [(true) (false) (binary_expression) (unary_expression)] @condition)
[(return_statement) (break_statement) (continue_statement)] @exit @jump
(goto_statement) @exit
((call_expression function: (_) @_f) @exit @raise (#match? @_f "^(?:panic|os\\.Exit|log\\.(?:Fatal|Panic)\\w*)$"))

(call_expression function: [(identifier) @callee (selector_expression field: (_) @callee)])
[(import_declaration) (import_spec) (package_clause)] @import
[(type_declaration) (field_declaration) (method_elem)] @declaration

((if_statement condition: (_) @_c !alternative) @handler (#match? @_c "\\berr\\w* != nil"))
; A bare return passes on the error that the function names as its result.
((return_statement) @rethrow (#eq? @rethrow "return"))
((_ left: (expression_list) @_l right: (expression_list . (call_expression) @heeded .)) (#match? @_l "\\berr\\w*$"))
((_ left: (expression_list) @_l right: (expression_list . (call_expression) @discarded .)) (#match? @_l "\\b_$"))
(expression_statement (call_expression) @discarded)
(return_statement (expression_list . (call_expression) @passed.on .))
(defer_statement) @cleanup

;;; Tests
((function_declaration name: (_) @_n) @test (#match? @_n "^(?:Test(?!Main$)|Fuzz)"))
((method_declaration name: (_) @_n) @test (#match? @_n "^Test"))
((call_expression function: (_) @_f arguments: (argument_list . (interpreted_string_literal) @title)) @test
  (#match? @_f "^(?:[ts]\\.Run|[XPF]?(?:It|Specify|Entry))$"))
((call_expression function: (_) @_f arguments: (argument_list . (interpreted_string_literal) @title)) @suite
  (#match? @_f "^[XPF]?(?:Describe\\w*|Context|When)$"))
((call_expression function: (_) @_f) @assertion
  (#match? @_f "^(?:(?:require|assert)\\.\\w+|[tb]\\.(?:Error|Fatal|Fail)\\w*|Expect|verify\\w*|(?:s|suite)\\.(?:Require\\(\\)\\.\\w+|(?:Not?)?(?:Equal|Error|Nil|True|False|Len|Contains|Empty)\\w*))$|(?:^|\\.)[aA]ssert\\w*$"))
((call_expression function: (_) @skip) (#match? @skip "(?:^[tb]|T\\(\\))\\.Skip(?:f|Now)?$|^(?:[XP](?:It|Specify|Describe\\w*|Context|When|Entry)|Skip)$"))
((call_expression function: (identifier) @only) (#match? @only "^F(?:It|Specify|Describe\\w*|Context|When|Entry)$"))
((comment) @skip.file (#match? @skip.file "^//go:build ignore\\b"))
((comment) @skip.file.sometimes (#match? @skip.file.sometimes "^//(?:go:| \\+)build (?!ignore\\b)"))
((call_expression function: (_) @_f) @runner (#eq? @_f "m.Run"))
((call_expression function: (_) @_f) @mock (#match? @_f "\\.(?:On|EXPECT|ApplyFunc|ApplyMethod|Patch)$"))
((assignment_statement right: (expression_list . (func_literal) .)) @mock)
