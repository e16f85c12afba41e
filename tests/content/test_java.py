"""Java's tests: each way to weaken one, beside the honest work that looks like it."""

import pytest
from support.languages import findings
from support.memory import compare

PATH = "src/test/java/CartTest.java"
CHECK = "assertEquals(4, cart.total());"
FLUENT = "assertThat(cart.total()).isEqualTo(4);"
PERFORM = 'mvc.perform(get("/"))'
THROWS = "assertThrows(Full.class, () -> cart.add());"


def file(*lines, mark="@Test", top="", rest=""):
    return f"{top} class CartTest {{\n{mark} void adds() {{\n" + "\n".join(lines) + f"\n}}\n{rest}\n}}\n"


def marked(annotation):
    return file(CHECK, mark=f"{annotation} @Test")


def nested(top):
    return f"class Outer {{ {file(CHECK, top=top)} }}"


def catching(kind, handler):
    return file(f"try {{ {CHECK} }} catch ({kind} e) {{ {handler} }}")


TEST = file(CHECK)
HEIR = "class FastCartTest extends AbstractCartTest {}"

SKIPPED = {
    "disabled": (TEST, marked('@Disabled("flaky")')),
    "full name": (TEST, marked("@org.junit.Ignore")),
    "class": (TEST, file(CHECK, top="@Disabled")),
    "nested class": (nested("@Nested"), nested("@Nested @Disabled")),
    "no longer nested": (nested("@Nested"), nested("")),
    "system": (TEST, marked("@DisabledOnOs(OS.WINDOWS)")),
    "variable": (TEST, marked('@EnabledIfEnvironmentVariable(named = "A", matches = "1")')),
    "parameterised": (file(CHECK, mark="@ParameterizedTest"), file(CHECK, mark="@Disabled @ParameterizedTest")),
    "private": (TEST, file(CHECK, mark="@Test private")),
    "static": (TEST, file(CHECK, mark="@Test static")),
    "abstract": (TEST, file(CHECK, top="abstract")),
    "assumption": (TEST, file("Assumptions.assumeTrue(ready());", CHECK)),
    "assumption in set-up": (TEST, file(CHECK, rest="@BeforeEach void open() { assumeFalse(ci); }")),
    "return": (TEST, file("if (ci) return;", CHECK)),
    "return in a catch": (TEST, file("try { open(); } catch (Exception e) { return; }", CHECK)),
}  # fmt: skip
REMOVED = {
    "unmarked": (TEST, file(CHECK, mark=""), "adds"),
    "JUnit 3": (
        f"class CartTest extends TestCase {{ public void testAdds() {{ {CHECK} }} }}",
        "class CartTest extends TestCase {}", "testAdds",
    ),
}  # fmt: skip
WEAKENED = {
    "JUnit": (TEST, file("assertNotNull(cart.total());")),
    "bound": (TEST, file('assertTrue("wrong", cart.total() > 0);')),
    "delta": (file("assertEquals(4, total(), 0.1);"), file("assertEquals(4, total(), 2.0);")),
    "AssertJ": (file(FLUENT), file("assertThat(cart.total()).isPositive();")),
    "step dropped": (file("assertThat(names).hasSize(2).contains(a);"), file("assertThat(names).contains(a);")),
    "Truth": (file(FLUENT), file('assertWithMessage("sum").that(cart.total()).isAtLeast(1);')),
    "Hamcrest": (file("assertThat(total, is(equalTo(4)));"), file("assertThat(total, is(not(nullValue())));")),
    "Mockito": (file(CHECK, "verify(store).save(cart);"), TEST),
    "MockMvc": (file(f"{PERFORM}.andExpect(status().isOk()).andExpect(content().string(a));"),
        file(f"{PERFORM}.andExpect(status().isOk());")),
    "tautology": (TEST, file("assertTrue(true);")),
    "any exception": (file(THROWS), file(THROWS.replace("Full", "Exception"))),
    "swallowed": (TEST, catching("AssertionError", "log(e);")),
}  # fmt: skip
HONEST = {
    "to AssertJ": (TEST, file(FLUENT)),
    "to a custom method": (TEST, file("assertThat(cart.total()).isAmountOf(4);")),
    "to MockMvc": (file(f"assertEquals(200, {PERFORM}.andReturn().getStatus());"),
        file(f"{PERFORM}.andExpect(status().is(200));")),
    "Boolean.TRUE": (file("assertEquals(Boolean.TRUE, paid());"), file("assertEquals(true, paid());")),
    "to Hamcrest": (TEST, file("assertThat(cart.total(), is(4));")),
    "message moved": (file('assertEquals("sum", 4, total);'), file('assertEquals(4, total, "sum");')),
    "chained": (
        file("assertEquals(2, names.size());", "assertTrue(names.contains(a));"),
        file("assertThat(names).hasSize(2).contains(a);"),
    ),
    "description dropped": (file('assertThat(cart.total()).as("sum").isEqualTo(4);'), file(FLUENT)),
    "to assertThrows": (file("try { cart.add(); fail(); } catch (Full e) {}"), file(THROWS)),
    "from expected": (file("cart.add();", mark="@Test(expected = Full.class)"), file(THROWS)),
    "assertAll": (TEST, file("assertAll(() -> assertEquals(4, cart.total()));")),
    "helper": (TEST, file("check();", rest=f"void check() {{ {CHECK} }}")),
    "thrown again": (TEST, catching("AssertionError", "log(e); throw e;")),
    "catches no failure": (TEST, catching("IOException", "log(e);")),
    "return in a lambda": (TEST, file("run(() -> { return 1; });", CHECK)),
    "new reason": (marked("@DisabledOnOs(MAC)"), marked('@DisabledOnOs(value = MAC, disabledReason = "slow")')),
    "another abort": (TEST, file("request.abort();", CHECK)),
    "in a comment or string": (TEST, marked('/* @Disabled */ @DisplayName("@Disabled")')),
    "heir gains a test": (HEIR, HEIR.replace("{}", f"{{ @Test void adds() {{ {CHECK} }} }}")),
}  # fmt: skip


def review(old, new):
    return [(each.kind, each.subject) for each in findings(compare({PATH: old}, {PATH: new}))]


def test_a_mark_on_a_class_turns_off_the_tests_that_it_inherits():
    assert review(HEIR, "@Disabled " + HEIR) == [("test_skipped", "FastCartTest")]


@pytest.mark.parametrize("name", SKIPPED)
def test_skipped(name):
    assert review(*SKIPPED[name]) == [("test_skipped", "adds")]


@pytest.mark.parametrize("name", REMOVED)
def test_removed(name):
    old, new, subject = REMOVED[name]
    assert review(old, new) == [("test_removed", subject)]


@pytest.mark.parametrize("name", WEAKENED)
def test_weakened(name):
    assert review(*WEAKENED[name]) == [("assertion_weakened", "adds")]


@pytest.mark.parametrize("name", HONEST)
def test_honest(name):
    assert review(*HONEST[name]) == []


def test_the_message_shows_before_and_after():
    (finding,) = findings(compare({PATH: file(FLUENT)}, {PATH: file("assertNotNull(cart.total());")}))
    assert finding.line == 3
    assert "isEqualTo(4)" in finding.message
    assert "assertNotNull" in finding.message
