; Lizard gives the outlines of C and C++, since macros mislead their grammars.

;;; Statements
(function_definition) @function
(function_declarator declarator: (_) @name)
(comment) @comment
[(compound_statement) (field_declaration_list) (enumerator_list) (declaration_list)] @block
(initializer_list) @list
(else_clause (_) @statement) @else
(if_statement consequence: (_) @statement)
(for_statement body: (_) @statement)
(while_statement body: (_) @statement)
(labeled_statement ":" (_) @statement)
(case_statement ":" (_) @statement)
(preproc_if condition: (_) (_) @statement)
(preproc_elif condition: (_) (_) @statement)
(preproc_ifdef name: (_) (_) @statement)
(preproc_else (_) @statement)
[(string_literal) (char_literal) (system_lib_string) (preproc_arg)] @string
(parenthesized_expression ["(" ")"] @layout)

(if_statement condition: (_) @condition) @if
(while_statement condition: (_) @condition) @loop
(for_statement condition: (_)? @condition) @loop
(conditional_expression condition: (_) @condition)
(preproc_if condition: (_) @condition)
(preproc_elif condition: (_) @condition)
[(return_statement) (break_statement) (continue_statement)] @exit @jump
(goto_statement) @exit
((call_expression function: (_) @_f) @exit @raise (#match? @_f "^(?:std::)?(?:die(?:_\\w+)?|abort|_?exit|panic|BUG|usage(?:_\\w+)?)$"))
[(labeled_statement) (case_statement) (preproc_if) (preproc_ifdef) (preproc_else) (preproc_elif) (preproc_def) (preproc_call)] @label

(call_expression function: [(identifier) @callee (field_expression field: (_) @callee)])
(init_declarator declarator: (_) @target)
(assignment_expression left: (_) @target)
(preproc_include) @import
[(declaration) (field_declaration) (type_definition) (struct_specifier) (enum_specifier) (enumerator !value) (preproc_ifdef)] @declaration

;;; Tests
((function_definition declarator: (function_declarator declarator: (_) @_n)) @test (#match? @_n "^test"))
((function_definition declarator: (function_declarator declarator: (_) @_n parameters: (_) @title)) @test
  (#match? @_n "^(?:(?:TYPED_)?TEST(?:_[FP])?|Test|BOOST_\\w+_TEST_CASE|START_TEST)$"))
((expression_statement (call_expression function: (_) @_f arguments: (argument_list . (string_literal) @title))) @test @prefix
  (#match? @_f "^(?:TEST_CASE\\w*|SCENARIO|SECTION)$"))
((call_expression function: (_) @_f) @assertion (#match? @_f "^(?:(?:c[rk]_|g_)?assert|fail_(?:if|unless)$|verify|\\w*(?:ASSERT|EXPECT|CHECK|REQUIRE))"))
((call_expression function: (_) @skip) (#match? @skip "^(?:(?:GTEST_)?SKIP$|TEST_IGNORE)"))
((parameter_list) @skip (#match? @skip "\\bDISABLED_\\w"))
((argument_list (string_literal) . (string_literal) @skip) (#match? @skip "\\[\\.\\w*\\]"))
((argument_list (string_literal) . (string_literal) @expects.failure) (#match? @expects.failure "\\[!(?:may|should)fail\\]"))
