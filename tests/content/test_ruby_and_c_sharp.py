"""What RSpec, minitest, xUnit, NUnit and MSTest have beyond the table of cases."""

import pytest
from support.languages import outcome

SKIPPED, WEAKENED, EXPECTATION = ["test_skipped"], ["assertion_weakened"], ["expectation_changed"]
SPEC = """\
RSpec.describe Cart do
  before { open }

  it "adds" do
    expect(Cart.total(1, 3)).to eq(4)
    expect { Cart.add(nil) }.to raise_error(Cart::Full)
    expect(ratio).to be_within(0.1).of(1)
    expect(Cart.items).to be < 9
    assert_includes names, "tea"
  end
end
"""
TOTAL = "expect(Cart.total(1, 3)).to eq(4)"


@pytest.mark.parametrize(("old", "new", "expected"), [
    *[('it "adds"', new, SKIPPED) for new in ['xit "adds"', 'it "adds", :skip', 'it "adds", skip: "slow"',
        'it "adds", if: linux?']],
    ("RSpec.describe", "RSpec.xdescribe", SKIPPED),
    ("{ open }", '{ skip "later" }', SKIPPED),
    ("before { open }", 'fit("other") { expect(1.abs).to eq(other) }', SKIPPED),
    (TOTAL, f'pending "later"\n{TOTAL}', SKIPPED),
    (TOTAL, f"next if ci?\n{TOTAL}", SKIPPED),
    ('it "adds"', 'it "adds", :slow', []),
    ('it "adds"', 'it "adds", retry: 3', ["suppression_added"]),
    ("to eq(4)", "to be_truthy", WEAKENED),
    ("to eq(4)", "not_to be_nil", WEAKENED),
    ("to eq(4)", "to be > 0", WEAKENED),
    ("(Cart::Full)", "", WEAKENED),
    ("within(0.1)", "within(0.5)", WEAKENED),
    ("< 9", "< 90", WEAKENED),
    (TOTAL, f"{TOTAL} if linux?", WEAKENED),
    (TOTAL, f"allow(Cart).to receive(:total).and_return(4)\n{TOTAL}", WEAKENED),
    (TOTAL, f"allow(Bank).to receive(:total).and_return(4)\n{TOTAL}", []),
    ('assert_includes names, "tea"', "refute_nil names", WEAKENED),
    ('assert_includes names, "tea"', 'assert names.include?("tea")', []),
    ("to eq(4)", "not_to eq(4)", EXPECTATION),
    ("to eq(4)", "to eq 4", []),
    ("(Cart::Full)", "(Cart::Error)", EXPECTATION),
    ("expect { Cart.add(nil) }.to raise_error", "lambda { Cart.add(nil) }.must_raise", []),
    (TOTAL, "assert_equal 4, Cart.total(1, 3)", []),
    (TOTAL, "_(Cart.total(1, 3)).must_equal 4", []),
])  # fmt: skip
def test_ruby(old, new, expected):
    assert old in SPEC
    assert outcome({"spec/cart_spec.rb": SPEC}, {"spec/cart_spec.rb": SPEC.replace(old, new)}) == expected


CLASS = """\
namespace Shop.Tests;

public class CartTests
{
    [Fact]
    public async Task Adds()
    {
        Assert.Equal(4, await Cart.Total(1, 3));
        Assert.Throws<Full>(() => Cart.Add(null));
        Assert.That(Ratio(), Is.EqualTo(1).Within(0.1));
        Names().Should().Contain("tea");
    }

    public static TheoryData<int> Sizes => new() { 1, 2 };

    [Theory, MemberData(nameof(Sizes))]
    public void Holds(int size) => Assert.True(Cart.Holds(size));

    [TestCase(1, 5), TestCase(11, 12)]
    public void Costs(int weight, int fee) { Assert.AreEqual(fee, Cart.Fee(weight)); }
}
"""
EQUAL = "Assert.Equal(4, await Cart.Total(1, 3));"


@pytest.mark.parametrize(("old", "new", "expected"), [
    *[("[Fact]", new, SKIPPED) for new in ['[Fact(Skip = "later")]', '[Test, Ignore("later")]', "[TestMethod] [Ignore]",
        "[Test, Explicit]"]],
    ("[Fact]", "#if NEVER\n[Fact]", SKIPPED * 3),
    ("public class", "[Ignore] public class", SKIPPED * 3),
    ("TestCase(11, 12)", 'TestCase(11, 12, Ignore = "later")', SKIPPED),
    (EQUAL, f"Skip.If(OnCi); {EQUAL}", SKIPPED),
    (EQUAL, f"Assert.Inconclusive(); {EQUAL}", SKIPPED),
    ("[Fact]", "[TestMethod]", []),
    ("[Fact]", "[Trait(a, b)]\n#pragma warning disable A1\n[Fact]", []),
    ("Cart.Add(null));", 'Cart.Add(null)).ParamName.ShouldBe("item");', []),
    ("[Fact]", "", ["test_removed"]),
    ("{ 1, 2 }", "{ 1 }", ["test_removed"]),
    ("Assert.Equal(4, ", "Assert.NotNull(", WEAKENED),
    ("Throws<Full>", "ThrowsAny<Exception>", WEAKENED),
    ("Within(0.1)", "Within(0.5)", WEAKENED),
    ('Contain("tea")', "NotBeNull()", WEAKENED),
    ("Equal(4", "Equal(5", EXPECTATION),
    (EQUAL, "Assert.That(await Cart.Total(1, 3), Is.EqualTo(4));", []),
    (EQUAL, "(await Cart.Total(1, 3)).Should().Be(4);", []),
    (EQUAL, "(await Cart.Total(1, 3)).ShouldBe(4);", []),
])  # fmt: skip
def test_c_sharp(old, new, expected):
    assert old in CLASS
    assert (
        outcome({"Shop.Tests/CartTests.cs": CLASS}, {"Shop.Tests/CartTests.cs": CLASS.replace(old, new)})
        == expected
    )
