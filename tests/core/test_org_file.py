from cliq.core.org_file import read_org_file


def test_faults_of_syntax_keep_their_places_and_quote_nothing():
    problems = read_org_file("version: 1\nignore:\n" + "  - !canary a\n" * 2_600).problems
    assert [(each.line, each.column) for each in problems[:2]] == [(3, 5), (4, 5)]
    assert problems[-1].message == "Only the first 2,500 of 2,600 errors are listed."
    assert "canary" not in str(problems)
