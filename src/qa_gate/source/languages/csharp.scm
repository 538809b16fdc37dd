;;; Outline
(method_declaration name: (_) @name body: (_)) @function
(constructor_declaration name: (_) @name body: (_)) @function
(local_function_statement name: (_) @name body: (_)) @function
((destructor_declaration name: (_) @name body: (_)) @function (#set! name "~{}"))
((operator_declaration operator: _ @name body: (_)) @function (#set! name "operator {}"))
((conversion_operator_declaration type: (_) @name body: (_)) @function (#set! name "operator {}"))
(property_declaration name: (_) @name [(arrow_expression_clause) (accessor_list (accessor_declaration body: (_)))]) @function
(event_declaration name: (_) @name (accessor_list (accessor_declaration body: (_)))) @function
((indexer_declaration [(arrow_expression_clause) (accessor_list (accessor_declaration body: (_)))]) @function (#set! name "this[]"))
(class_declaration name: (_) @name) @type
(struct_declaration name: (_) @name) @type
(record_declaration name: (_) @name) @type
(interface_declaration name: (_) @name) @type
[(parameter_list) (bracketed_parameter_list)] @parameters
(parameter) @parameter
(parameter_list name: (_) @parameter)
(attribute_list) @annotation
(comment) @comment

["if" "for" "foreach" "while" "catch" "case" "&&" "||" "??" "??=" (switch_expression_arm)] @decision
(conditional_expression "?" @decision)
(conditional_access_expression "?" @decision)
(switch_expression) @decision.less

;;; Statements
[(block) (declaration_list) (accessor_list) (switch_body) (enum_member_declaration_list)] @block
(initializer_expression) @list
[(catch_clause) (finally_clause)] @statement
(if_statement consequence: (_) @statement)
(if_statement "else" @else alternative: (_) @statement)
(for_statement body: (_) @statement)
(foreach_statement body: (_) @statement)
(while_statement body: (_) @statement)
(using_statement body: (_) @statement)
(lambda_expression body: (_) @statement)
(switch_section ":" (_) @statement)
[(string_literal) (verbatim_string_literal) (raw_string_literal) (interpolated_string_expression) (character_literal)] @string
(parenthesized_expression ["(" ")"] @layout)
((attribute_list) @inspected (#match? @inspected "^\\[(?:Http|Route|ApiController)"))
((comment) @docstring (#match? @docstring "^///"))

(if_statement condition: (_) @condition) @if
(while_statement condition: (_) @condition) @loop
(for_statement condition: (_)? @condition) @loop
(foreach_statement) @loop
(conditional_expression condition: (_) @condition)
[(return_statement) (break_statement) (continue_statement)] @exit @jump
[(throw_statement) (throw_expression)] @exit @jump @raise
(goto_statement) @exit
(arrow_expression_clause (_) @result)
[(labeled_statement) (local_function_statement) (preproc_if) (preproc_else) (preproc_endif)] @label

(invocation_expression function: [(identifier) @callee (generic_name (identifier) @callee)
  (member_access_expression name: [(identifier) @callee (generic_name (identifier) @callee)])])
(object_creation_expression type: (identifier) @callee)
(variable_declarator name: (_) @target)
(assignment_expression left: (_) @target)
[(using_directive) (file_scoped_namespace_declaration)] @import
[(method_declaration !body) (property_declaration !value) (accessor_declaration !body) (field_declaration)] @declaration

(catch_clause) @handler
((catch_clause) @handler.all (#match? @handler.all "^catch\\s*(?:\\{|\\((?:\\w+\\.)*(?:Assert\\w*|Xunit)?Exception\\b[^)]*\\)\\s*\\{)"))
(finally_clause) @cleanup
(lock_statement) @lock
(using_statement) @closes @cleanup
(local_declaration_statement "using") @closes @cleanup

;;; Tests
(class_declaration) @suite
((attribute name: (_) @_n) @test.mark (#match? @_n "(?:^|\\.)(?:Data|Skippable|Retry)?(?:Test|Fact|Theory)(?:Method|Case\\w*)?$"))
((invocation_expression function: (_) @_f) @assertion (#match? @_f "^\\w*Assert\\w*\\.(?!Ignore|Inconclusive|Skip|Pass)|\\.(?:Should\\w*|Verify\\w*|Received|DidNotReceive)(?:<.*>)?$"))
((attribute) @skip (#match? @skip "^(?:Ignore|Explicit)\\b|^\\w+\\(.*\\bSkip\\s*="))
((invocation_expression function: (_) @skip) (#match? @skip "^Assert\\.(?:Ignore|Inconclusive|Skip)$"))
((invocation_expression function: (_) @skip.sometimes) (#match? @skip.sometimes "^(?:Skip\\.If\\w*|Assume\\.That)$"))
((attribute name: (_) @_n) @retry (#match? @_n "^Retry"))
((attribute name: (_) @_n) @cases (#any-of? @_n "InlineData" "TestCase" "DataRow" "Values"))
((attribute name: (_) @_n) @expects.panic @assertion (#eq? @_n "ExpectedException"))
((invocation_expression function: (_) @skip) (#eq? @skip "Assert.Pass"))
((modifier) @hidden (#any-of? @hidden "private" "internal" "abstract"))
((invocation_expression function: (_) @_f) @mock (#match? @_f "\\.(?:Setup|Returns\\w*)$|^(?:Mock\\.Of|Substitute\\.For|A\\.Fake)\\b"))
