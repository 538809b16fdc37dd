;;; Outline
(function_definition name: (_) @name) @function
(class_definition name: (_) @name) @type
(object_definition name: (_) @name) @type
(trait_definition name: (_) @name) @type
(enum_definition name: (_) @name) @type
(package_object name: (_) @name) @type
(given_definition name: (_) @name) @type
(given_definition !name return_type: (_) @name.type) @type
(parameters (_) @parameter) @parameters
(annotation) @annotation
[(comment) (block_comment)] @comment

["if" "for" "while" "catch" "case" "do"] @decision
((operator_identifier) @decision (#any-of? @decision "&&" "||"))
(class_definition "case" @decision.none)
(object_definition "case" @decision.none)
(enum_case_definitions "case" @decision.none)

;;; Statements
[(block) (indented_block) (template_body) (case_block) (indented_cases) (enum_body)] @block
[(catch_clause) (finally_clause)] @statement
(if_expression consequence: (_) @statement)
(if_expression "else" @else alternative: (_) @statement)
(case_clause "=>" (_) @statement)
(finally_clause (_) @statement) @cleanup
[(string) (interpolated_string) (character_literal)] @string
(parenthesized_expression ["(" ")"] @layout)

(if_expression condition: (_) @condition) @if
(while_expression condition: (_) @condition) @loop
(for_expression) @loop
(return_expression) @exit @jump
(throw_expression) @exit @jump @raise
((call_expression function: (_) @_f) @exit @raise (#any-of? @_f "sys.exit" "sys.error" "fail"))
[(function_definition) (class_definition)] @label

(call_expression function: [(identifier) @callee (field_expression field: (_) @callee)])
(val_definition pattern: (_) @target)
(var_definition pattern: (_) @target)
[(import_declaration) (package_clause !body)] @import
[(function_declaration) (val_declaration) (type_definition)] @declaration

(catch_clause (_ (case_clause) @handler))
((catch_clause (_ (case_clause pattern: (_) @_p) @handler.all)) (#match? @_p "^\\w+$|\\b(?:Exception|Throwable|NonFatal)\\b"))

;;; Tests
(class_definition) @suite
((call_expression function: (identifier) @_f arguments: (arguments . (string) @title)) @test (#any-of? @_f "test" "it" "ignore"))
((infix_expression left: [(string) @title (infix_expression right: (string) @title)] operator: (_) @_o) @test (#any-of? @_o "in" "ignore"))
((identifier) @assertion (#match? @assertion "^(?:assert|intercept$|fail$|(?:should|must)[A-Z])"))
((infix_expression left: (_) @_l operator: (_) @_o) @assertion (#any-of? @_o "should" "must") (#not-match? @_l "^(?:\"|it$)"))
((identifier) @skip (#any-of? @skip "ignore" "pending"))
