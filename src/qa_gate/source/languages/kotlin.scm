;;; Outline
(function_declaration name: (_) @name (function_body)) @function
(secondary_constructor "constructor" @name (block)) @function
(anonymous_initializer "init" @name) @function
(property_declaration (variable_declaration . (_) @name) [(getter (function_body)) (setter (function_body))]) @function
(class_declaration name: (_) @name) @type
(object_declaration name: (_) @name) @type
(enum_entry (identifier) @name) @type @type.inner
(anonymous_function) @closure
(property_declaration (variable_declaration . (_) @target)) @binding
(assignment left: (_) @target) @binding
[(parenthesized_expression) (as_expression) (value_argument)] @wrapper
(value_arguments) @arguments
(function_value_parameters (parameter) @parameter) @parameters
(annotation) @annotation
[(line_comment) (block_comment)] @comment

["if" "for" "while" "catch" "&&" "||" "?:" (when_entry)] @decision
(when_expression) @decision.less

;;; Statements
[(block) (class_body) (enum_class_body) (lambda_literal)] @block
[(catch_block) (finally_block) (when_entry)] @statement
(if_expression ")" . (_) @statement)
(if_expression "else" @else . (_) @statement)
(when_entry "->" . (_) @statement)
[(string_literal) (multiline_string_literal) (character_literal)] @string
(parenthesized_expression ["(" ")"] @layout)

(if_expression condition: (_) @condition) @if
(while_statement condition: (_) @condition) @loop
(for_statement) @loop
(return_expression) @exit @jump
((identifier) @exit @jump (#any-of? @exit "break" "continue"))
(throw_expression) @exit @jump @raise
((call_expression . (identifier) @_f) @exit @raise (#any-of? @_f "error" "exitProcess" "fail"))
[(function_declaration) (class_declaration)] @label
(function_body "=" . (_) @result)

(call_expression . [(identifier) @callee (navigation_expression (identifier) @callee .)])
[(import) (package_header)] @import

(catch_block) @handler
((catch_block (user_type) @_t) @handler.all (#any-of? @_t "Exception" "RuntimeException" "Throwable" "AssertionError"))
((call_expression . (identifier) @silencer) (#eq? @silencer "runCatching"))
(finally_block) @cleanup

;;; Tests
(class_declaration) @suite
((call_expression . (identifier) @_f (value_arguments . (value_argument (string_literal) @title))) @test
  (#match? @_f "^[xf]?(?:it|test|should|scenario)$"))
((call_expression . (identifier) @_f (value_arguments . (value_argument (string_literal) @title))) @suite
  (#match? @_f "^[xf]?(?:describe|context|feature)$"))
((call_expression . (string_literal) @title (annotated_lambda)) @test)
((call_expression . (string_literal) @skip (annotated_lambda)) (#match? @skip "^\"!"))
((value_argument) @skip (#match? @skip "^enabled\\s*=\\s*false"))
((visibility_modifier) @hidden (#eq? @hidden "private"))
((identifier) @mock (#match? @mock "^(?:every|coEvery|whenever|mockk|mock|given|doReturn)$"))
((identifier) @assertion (#match? @assertion "^(?:assert|verify|coVerify|fail$|should[A-Z])"))
((call_expression . (identifier) @skip) (#match? @skip "^x(?:it|test|should|describe|context)$"))
((call_expression . (identifier) @skip.sometimes) (#match? @skip.sometimes "^assume(?:True|False|That)$"))
