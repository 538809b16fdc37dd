;;; Outline
(method_declaration name: (_) @name body: (_)) @function
(constructor_declaration name: (_) @name) @function
(compact_constructor_declaration name: (_) @name) @function
(static_initializer "static" @name) @function
((class_body (block) @function) (#set! name "init"))
((enum_body_declarations (block) @function) (#set! name "init"))
(class_declaration name: (_) @name) @type
(interface_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(record_declaration name: (_) @name) @type
(enum_constant name: (_) @name) @type @type.inner
(formal_parameters (_) @parameter) @parameters
[(annotation) (marker_annotation)] @annotation
[(line_comment) (block_comment)] @comment

["if" "for" "while" "catch" "case" "&&" "||"] @decision
(ternary_expression "?" @decision)

;;; Statements
[(block) (class_body) (interface_body) (enum_body) (enum_body_declarations) (constructor_body) (switch_block)] @block
[(catch_clause) (finally_clause)] @statement
(if_statement consequence: (_) @statement)
(if_statement "else" @else alternative: (_) @statement)
(for_statement body: (_) @statement)
(enhanced_for_statement body: (_) @statement)
(while_statement body: (_) @statement)
(switch_block_statement_group ":" (statement) @statement)
(lambda_expression body: (_) @statement)
(switch_rule "->" (_) @statement)
[(string_literal) (character_literal)] @string
(parenthesized_expression ["(" ")"] @layout)
((block_comment) @docstring (#match? @docstring "^/\\*\\*"))
([(annotation) (marker_annotation)] @inspected (#match? @inspected "^@(?:\\w+Mapping|Path|GET|POST)\\b"))

(if_statement condition: (_) @condition) @if
(while_statement condition: (_) @condition) @loop
(for_statement condition: (_)? @condition) @loop
(enhanced_for_statement) @loop
(ternary_expression condition: (_) @condition)
[(return_statement) (break_statement) (continue_statement)] @exit @jump
(throw_statement) @exit @jump @raise
((method_invocation name: (_) @_f) @exit @raise (#any-of? @_f "exit" "fail"))
[(labeled_statement) (class_declaration)] @label

(method_invocation name: (_) @callee)
(object_creation_expression type: (type_identifier) @callee)
(variable_declarator name: (_) @target)
(assignment_expression left: (_) @target)
[(import_declaration) (package_declaration)] @import
[(method_declaration !body) (field_declaration declarator: (variable_declarator !value))] @declaration

(catch_clause) @handler
((catch_clause (catch_formal_parameter) @_p) @handler.all (#match? @_p "\\b(?:(?:Runtime)?Exception|Throwable|Error|Assertion\\w*Error)\\b"))
(finally_clause) @cleanup
(synchronized_statement) @lock
(modifiers "synchronized" @lock)
(resource) @closes

;;; Tests
(class_declaration) @suite
((class_declaration superclass: (_) @_s body: (class_body (method_declaration name: (_) @_n) @test))
  (#match? @_s "TestCase$") (#match? @_n "^test"))
((marker_annotation name: (_) @_n) @test.mark (#match? @_n "(?:^|\\.)(?:Parameterized)?Test(?:Factory)?$"))
((marker_annotation name: (_) @_n) @skip (#match? @_n "(?:^|\\.)(?:Disabled|Ignore)$"))
(assert_statement) @assertion
((method_invocation name: (_) @_f) @assertion (#match? @_f "^(?:assert|verify|expect[A-Z]|andExpect|fail$|should)"))
((method_invocation name: (_) @skip.sometimes) (#match? @skip.sometimes "^assume(?:True|False|That)$"))
((modifiers "private" @hidden))
((class_declaration (modifiers "abstract" @hidden)))
((method_invocation name: (_) @_f) @mock (#match? @_f "^(?:when|given|mock|mockStatic|doReturn|doNothing|doAnswer)$"))
