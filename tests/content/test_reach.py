"""Whether a test that moves is still collected."""

import json

import pytest
from support.memory import compare

from cco_action.content.settings.reach import leaves_the_runners_reach


def script(command, **more):
    return {"package.json": json.dumps({"scripts": {"test": command}, **more})}


def pom(plugin, settings=""):
    plugin = f"<artifactId>maven-{plugin}-plugin</artifactId><configuration>{settings}</configuration>"
    return {"pom.xml": f"<project><build><plugins><plugin>{plugin}</plugin></plugins></build></project>"}


JAVA = "src/test/java/"
# The project's files, where the test was, the places where it still runs, and those where it does not.
# fmt: off
MOVES = [
    ({"pytest.ini": ""}, "tests/test_a.py", "tests/unit/test_b.py b_test.py",
     "tests/testb.py tests/build/test_a.py tests/.a/test_a.py"),
    ({"pytest.ini": "[pytest]\ntestpaths = tests\nnorecursedirs = old\npython_files = test*.py"}, "tests/test_a.py",
     "tests/testb.py tests/build/test_a.py", "other/test_a.py tests/old/test_a.py tests/a_test.py"),
    ({}, "tests/test_a.py", "tests/testb.py tests/build/test_a.py", "tests/a.py tests/test_a.txt tests/fixtures/test_a.py"),
    (script("jest"), "a.test.js", "src/b.spec.ts __tests__/b.js", "b-test.js b.tests.js test/b.js"),
    (script("jest", jest={"testMatch": ["**/test/*.js"]}), "test/a.js", "test/b.js", "test/sub/b.js b.test.js"),
    (script("jest", jest={"testRegex": "_t\\.js$"}), "a_t.js", "src/b_t.js", "b.test.js"),
    (script("vitest") | {"vitest.config.ts": "export default {test: {exclude: ['old/**']}}"}, "a.test.ts",
     "src/a.test.ts", "old/a.test.ts __tests__/a.ts"),
    (script("vitest") | {"vitest.e2e.config.ts": "export default {test: {include: ['e2e/*']}}"}, "a.test.ts", "e2e/a.ts", "a.ts"),
    (script("mocha"), "test/a.js", "test/b.js", "test/sub/a.js a.test.js"),
    (script("mocha --recursive -R dot"), "test/a.js", "test/sub/a.js", "src/a.js"),
    (script("mocha") | {".mocharc.yml": "spec: 'src/**/*.spec.js'"}, "src/a.spec.js", "src/b/a.spec.js", "test/a.js"),
    (script("node --test"), "src/a.test.js", "src/b-test.js test/sub/b.js", "src/b.spec.js"),
    (script("jest", devDependencies={"@playwright/test": "1"})
     | {"playwright.config.ts": "export default {testMatch: /\\.e2e\\.ts/}"},
     "a.test.ts", "e2e/a.e2e.ts", "e2e/a.ts"),
    ({}, "a.test.js", "b-test.js test/b.js src/b.spec.js", "src/b.js"),
    ({"go.mod": "module a\nignore ./old\n"}, "a_test.go", "b/a_test.go b/old/a_test.go", "old/a_test.go _b/a_test.go a.go"),
    ({"tests/it/main.rs": "mod b;"}, "tests/a.rs", "tests/b.rs tests/c/main.rs tests/it/b.rs",
     "tests/it/c.rs tests/c/a.rs src/a.rs"),
    (pom("surefire"), f"{JAVA}CalcTest.java", f"{JAVA}a/TestCalc.java", f"{JAVA}CalcIT.java src/main/java/CalcTest.java"),
    (pom("failsafe"), f"{JAVA}CalcTest.java", f"{JAVA}CalcIT.java", f"{JAVA}Calc.java"),
    (pom("surefire", "<includes><include>**/*Spec.java</include></includes>"),
     f"{JAVA}ASpec.java", f"{JAVA}BSpec.java", f"{JAVA}ATest.java"),
    ({"build.gradle": ""}, f"{JAVA}CalcTest.java", f"{JAVA}Calc.java", "src/main/java/CalcTest.java"),
    ({}, "test/a_test.rb", "test/test_a.rb spec/a_spec.rb", "test/a.rb"),
    ({".rspec": "--exclude-pattern spec/old/**"}, "spec/a_spec.rb", "spec/b/a_spec.rb test/a_test.rb",
     "spec/old/a_spec.rb lib/a_spec.rb"),
    ({"A.Tests/A.Tests.csproj": "", "A/A.csproj": ""}, "A.Tests/ATests.cs", "A.Tests/b/B.cs", "A/ATests.cs ATests.cs"),
]
# fmt: on


@pytest.mark.parametrize(("project", "old", "inside", "outside"), MOVES)
def test_a_move(project, old, inside, outside):

    def leaves(new):
        return leaves_the_runners_reach(compare(project | {old: ""}, project | {new: ""}), old, new)

    assert [new for new in f"{inside} {outside}".split() if leaves(new)] == outside.split()


def test_a_file_that_was_not_collected_has_nothing_to_leave():
    assert not leaves_the_runners_reach(compare({"tests/a.py": ""}, {"b.py": ""}), "tests/a.py", "b.py")
