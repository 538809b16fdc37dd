"""Only a test or prose passes unreviewed, and only by its place and its content together."""

import random

import pytest
import yaml

from qa_gate import api
from qa_gate.source.kinds.references import references_in
from tests.gate.scenario import CONFIG

GUARDED = (
    "export function POST(req) {\n  if (!req.user) throw new Denied();\n  return run(one);\n}\n"
)
PYTEST = "def test_it():\n    assert one\n"
JEST = "test('it', () => expect(one).toBe(1))\n"
CODE, TEXT = "value = one\n", "one\n"
SCRIPT = "#!/bin/sh\nrun one\n"

# Each project: what only stands there, what is the product, and what is harmless.
PROJECTS = {
    "django": (
        {
            **dict.fromkeys(["manage.py", "samples/urls.py", "tests/support.py"], CODE),
            "site/urls.py": "include('samples.urls')\nfrom tests.support import seed\n",
            "site/settings.py": 'INSTALLED_APPS = [\n    "examples",\n]\n',
            "shop/terms.py": 'TERMS = (BASE_DIR / "docs" / "terms.md").read_text()\n',
            "setup.py": 'setup(long_description=open("README.md").read())\n',
            "requirements.txt": "-r docs/extra.txt\n",
        },
        dict.fromkeys(
            ["samples/views.py", "examples/models.py", "tests/base.py", "docs/conf.py"], CODE
        )
        | dict.fromkeys(["docs/terms.md", "docs/extra.txt", "shop/templates/mail.txt"], TEXT)
        | {
            "shop/fixtures/plans.json": TEXT,
            "shop/test_mail.py": "def test_smtp(self):\n    one()\n",
        }
        | {"install": SCRIPT, "docs/deploy": SCRIPT, "AGENTS.md": TEXT, "k8s/test/app.yaml": TEXT},
        {"tests/test_a.py": PYTEST, "shop/tests/test_b.py": "import rows\n" + PYTEST}
        | {"shop/tests/rows.py": CODE, "shop/tests/data/a.json": TEXT, "shop/tests.py": PYTEST}
        | {"shop/test.py": "from django.test import TestCase\nBase = one\n"}
        | dict.fromkeys(["README.md", "docs/guide.rst", "shop/README.md", "LICENSE"], TEXT),
    ),
    "next": (
        {
            "package.json": '{"scripts": {"start": "next start", "test": "vitest __tests__"}}\n',
            "app/news/page.tsx": "import a from '@/e2e/keys'\nread('CHANGELOG.md', 'utf8')\n",
            "lib/scan.ts": "const ignore = ['**/__tests__/**', '**/coverage/**']\n",
            "app/page.tsx": "import { test } from 'x/test'\nconst a = <a href='/docs/intro' />\n",
        },
        dict.fromkeys(["app/api/test/route.ts", "app/examples/page.ts", "e2e/keys.ts"], GUARDED)
        | {"lib/openapi.spec.ts": CODE, "CHANGELOG.md": TEXT, "app/pricing/page.mdx": TEXT}
        | {"public/README.md": TEXT, "package-lock.json": TEXT, "about.md": "---\nlayout: one\n"},
        {"app/api/test/route.test.ts": JEST, "__tests__/rows.json": TEXT, "e2e/a.spec.ts": JEST}
        | {"lib/__mocks__/db.ts": CODE, "docs/intro.md": TEXT, ".github/ISSUE_TEMPLATE/a.md": TEXT},
    ),
    "go": (
        {
            "go.mod": "module example.com/shop\n",
            "main.go": 'package main\nimport (\n\t"example.com/shop/test/seed"\n\t"testing"\n)\n',
            "docs/embed.go": "package docs\n//go:embed *.md\nvar FS embed.FS\n",
            "Dockerfile": "RUN go test ./...\nRUN go build ./examples/worker\n",
            "api/a_test.go": 'package api\nvar rows = load("fixtures/rows.json")\n',
        },
        {"test/seed/a.go": CODE, "docs/help.md": TEXT, "examples/worker/main.go": CODE}
        | {"api/fixtures/rates.json": TEXT, "internal/e2e/crypto.go": CODE},
        {"api/b_test.go": CODE, "api/testdata/a.json": TEXT, "api/fixtures/rows.json": TEXT}
        | {"examples/hello/main.go": CODE},
    ),
    "dotnet": (
        {
            "src/Shop/Shop.csproj": r'<ProjectReference Include="..\..\tests\Fakes\F.csproj" />',
            "src/Shop.Tests/Shop.Tests.csproj": "<Project />\n",
        },
        {"tests/Fakes/Carrier.cs": CODE, "src/Shop/Tests/LabController.cs": CODE}
        | {"src/Shop/Examples/Page.cs": CODE, "src/Shop/Terms.md": TEXT},
        {"src/Shop.Tests/CartTests.cs": "[Fact]\nvoid one() {}\n", "src/Shop.Tests/Db.cs": CODE}
        | {"tests/Other/A.cs": CODE},
    ),
    "spring and rails": (
        {"pom.xml": "<project/>\n", "db/seeds.rb": "FactoryBot.create(:plan)\n"},
        dict.fromkeys(["src/main/resources/testdata/a.json", "src/main/resources/README.md"], TEXT)
        | {"src/main/java/a/test/SpeedTest.java": CODE, "spec/factories/plans.rb": CODE},
        {"src/test/java/a/Db.java": CODE, "src/test/resources/application.yml": TEXT}
        | {"spec/a_spec.rb": "RSpec.describe one\n", "spec/support/login.rb": CODE},
    ),
}


def edited(files):
    return {path: text.replace("one", "two") for path, text in files.items()}


@pytest.mark.parametrize("name", PROJECTS)
def test_place_content_and_use_decide(repo, name):
    around, product, harmless = PROJECTS[name]
    config = {CONFIG: yaml.safe_dump({"gate": {"require_coverage": True}})}
    repo.commit("Start", around | product | harmless | config)
    repo.commit("Change", edited(product | harmless))
    verdict = api.check(api.Project.open(repo.path), "HEAD~", "HEAD")
    assert set(verdict.case.exposure.product) == set(product)


def test_product_code_in_a_folder_named_for_tests_is_ranked_flagged_and_has_a_past(repo):
    path, unguarded = (
        "src/app/hooks/test/route.ts",
        GUARDED.replace("  if (!req.user) throw new Denied();\n", ""),
    )
    repo.commit(
        "Start", {path: unguarded, "docs/api.ts": GUARDED, "main.ts": "import './docs/api'\n"}
    )
    fix = repo.commit("Fix the open hook", {path: GUARDED})
    repo.commit("Update", {path: unguarded, "docs/api.ts": unguarded})
    ranking = repo.run("rank", "--base", fix, "--format=json").json
    assert {file["path"] for file in ranking["files"]} == {path, "docs/api.ts"}
    assert {flag["path"]: flag["kind"] for flag in ranking["flags"]} == {
        path: "undoes-fix",
        "docs/api.ts": "removes-guard",
    }


def test_an_import_that_the_change_itself_adds_counts_before_it_is_committed(repo):
    repo.commit("Start", {"app.py": CODE, "tests/door.py": CODE})
    repo.git("switch", "--create", "work")
    repo.write({"app.py": "import tests.door\n", "tests/door.py": "value = 2\n"})
    assert api.check(api.Project.open(repo.path)).case.exposure.product == (
        "app.py",
        "tests/door.py",
    )


@pytest.mark.parametrize("seed", range(3))
def test_any_way_to_write_a_path_leads_to_it_and_to_no_other(seed):
    chance = random.Random(seed)
    for _ in range(100):
        parts = [chance.choice(["tests", "docs", "e2e"]), *chance.sample(["ab", "cd", "ef_g"], 2)]
        quote = chance.choice("'\"")
        slashed, listed = "/".join(parts), f"{quote}, {quote}".join(parts)
        source, line = chance.choice(
            [
                ("app/a.py", f"import {'.'.join(parts)}"),
                ("app/a.py", f"from {'.'.join(parts[:2])} import {parts[2]}"),
                ("app/a.py", f"open(os.path.join(ROOT, {quote}{listed}{quote}))"),
                ("app/a.ts", f"import a from {quote}../{slashed}{quote}"),
                ("app/a.rb", f'File.read("#{{Rails.root}}/{slashed}")'),
                ("app/a.go", f'\t"example.com/shop/{slashed}"'),
                ("Dockerfile", f"COPY ./{slashed} /app"),
            ]
        )
        found = list(references_in(source, line))
        assert parts[1:] in [each.below(f"{parts[0]}/") for each in found], line
        assert {each.below("other/") for each in found} == {None}
        assert not list(references_in(source, f"# {line}"))


def test_a_change_cannot_excuse_a_route_by_bringing_a_test_for_its_folder(repo):
    route = "src/app/test/route.ts"
    repo.commit("Start", {route: GUARDED})
    repo.commit(
        "Change", edited({route: GUARDED}) | {"src/app/test/a.test.ts": "import './route'\n" + JEST}
    )
    verdict = api.check(api.Project.open(repo.path), "HEAD~", "HEAD")
    assert verdict.case.exposure.product == (route,)


def test_a_link_elsewhere_does_not_load_the_factories_of_tests(repo):
    (repo.path / "public").mkdir()
    (repo.path / "public/icon.png").symlink_to("logo.png")
    files = {"spec/factories/plans.rb": CODE, "spec/a_spec.rb": "RSpec.describe one\n"}
    repo.commit("Start", files | {"app/a.rb": CODE})
    repo.commit("Change", edited(files))
    assert api.check(api.Project.open(repo.path), "HEAD~", "HEAD").case.harmless


def test_a_file_that_the_clone_lacks_does_not_stop_the_search(repo):
    repo.commit("Start", {"big.py": "lost = 1\n", "app.py": "import tests.a\n", "tests/a.py": CODE})
    repo.commit("Change", edited({"tests/a.py": CODE}))
    blob = repo.git("rev-parse", "HEAD:big.py")
    (repo.path / ".git" / "objects" / blob[:2] / blob[2:]).unlink()
    verdict = api.check(api.Project.open(repo.path), "HEAD~", "HEAD")
    assert verdict.case.exposure.product == ("tests/a.py",)
