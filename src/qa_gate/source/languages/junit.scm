;;; Tests
; The marks that Java, Kotlin and Scala share.
((annotation) @test.mark (#match? @test.mark "^@(?:\\w+\\.)*(?:Parameterized|Repeated)?Test(?:Factory)?\\b"))
((annotation) @skip (#match? @skip "^@(?:\\w+\\.)*(?:Disabled|Ignore)\\b|^@Test\\(.*\\benabled\\s*=\\s*false"))
((annotation) @skip.sometimes (#match? @skip.sometimes "^@(?:Disabled|Enabled)(?:On|If|For|In)"))
