"""When a test's assertions ask less. The rules are the same in every language; JavaScript has the most styles."""

import pytest
from support.languages import reading

EXACT = "expect(sum).toBe(4)"


def judged(old, new):
    before, after = ({"a.test.ts": f"it('a', async () => {{\n{body}\n}})"} for body in (old, new))
    return reading(before, after).findings


def messages(old, new):
    return [
        each.message
        for each in judged(old, new)
        if each.severity == "error" and each.kind == "assertion_weakened"
    ]


@pytest.mark.parametrize(("old", "new"), [
    *[(EXACT, new) for new in [
        "", "// " + EXACT, "console.log(sum === 4)", "expect(sum)", "expect(sum).toBe",
        "expect(sum).toBeDefined()", "expect(sum).not.toBeNull()", "assert.ok(sum)", "expect(sum).to.exist",
        "expect(sum).toBeGreaterThan(0)", "assert(sum >= 4)", "expect(sum).toBeCloseTo(4)",
        "expect(sum).toEqual(expect.any(Number))", "expect(typeof sum).toBe('number')",
        "expect([4, 5]).toContain(sum)", "expect(sum === 4 || sum === 5).toBe(true)",
        "expect(true).toBe(true)", "expect(4).toBe(4)", "expect(sum).toBe(sum)",
        f"try {{ {EXACT} }} catch {{}}", f"try {{ {EXACT} }} catch (e) {{ console.warn('expect failed', e) }}",
        f"await run().then(() => {{ {EXACT} }}).catch(() => {{}})",
        f"if (!isCI) {{ {EXACT} }}", f"isLinux && {EXACT}",
    ]],
    (f"{EXACT}; expect(tax).toBe(1)", "expect(tax).toBe(2)"),
    (f"{EXACT}; add(); {EXACT}", f"{EXACT}; add()"),
    ("expect(ms).toBeLessThan(100)", "expect(ms).toBeLessThan(1_000)"),
    ("expect(ms).toBeLessThan(base * 2)", "expect(ms).toBeLessThan(base * 5)"),
    ("assert(ms > base - 5)", "assert(ms > base - 50)"),
    ("expect(ratio).toBeCloseTo(1)", "expect(ratio).toBeCloseTo(1, 0)"),
    ("expect(ratio).to.be.closeTo(1, 0.01)", "expect(ratio).to.be.closeTo(1, 0.1)"),
    ("expect([1, 2]).toContain(code)", "expect([1, 2, 3]).toContain(code)"),
    ("expect(ids).toHaveLength(1)", "expect(ids.length).toBeGreaterThan(0)"),
    ("expect(ids).toEqual([1, 2])", "expect(ids).toHaveLength(2)"),
    ("expect(user).toEqual({ id: 1 })", "expect(user).toMatchObject({ id: 1 })"),
    ("expect(save).toHaveBeenCalledWith(1)", "expect(save).toHaveBeenCalled()"),
    ("expect(() => run()).toThrow(RangeError)", "expect(() => run()).toThrow(Error)"),
    ("await expect(run()).rejects.toThrow('full')", "await expect(run()).rejects.toThrow()"),
    (EXACT, "expect(cart).toBeDefined()"),
    (EXACT, "expect(1 + 1).toBe(2)"),
    (EXACT, "expect(sum ?? 4).toBe(4)"),
    (EXACT, "expect(Math.abs(sum - 4)).toBeLessThan(2)"),
    (EXACT, f"isLinux ? {EXACT} : null"),
    ("expect(cart.sum).toBe(4)", "expect(cart).toBeTruthy()"),
    ("expect(out).toContain('3 of 4 done')", "expect(out).toContain('done')"),
    ("expect(user).toMatchObject({ id: 1, age: 2 })", "expect(user).toMatchObject({ id: 1 })"),
    ("expect(save).toHaveBeenCalledWith(1, 'a')", "expect(save).toHaveBeenCalledWith(1, expect.anything())"),
    ("expect(out).toContain('a')", "expect(out.includes('a') || out.includes('b')).toBe(true)"),
])  # fmt: skip
def test_weaker(old, new):
    assert len(messages(old, new)) == 1


@pytest.mark.parametrize(("old", "new"), [
    *[(EXACT, new) for new in [
        "assert.strictEqual(sum, 4, 'the sum')", "expect(sum).to.equal(4)", "sum.should.equal(4)", "assert(sum === 4)",
        "t.assert.equal(sum, 4)", "expect(sum).toBe(5)", "expect(result).toBe(4)", "expectSum(sum, 4)",
        "expect({ sum }).toEqual({ sum: 4 })", "if (sum !== 4) throw new Error('wrong')",
        f"try {{ {EXACT} }} finally {{ close() }}", f"try {{ {EXACT} }} catch (e) {{ log(e); throw e }}",
        f"try {{ {EXACT}; done() }} catch (e) {{ done(e) }}", f"await vi.waitFor(() => {EXACT})",
        f"expect(reply.ok).toBe(true); if (reply.ok) {{ {EXACT} }}",
        f"if (ready) {{ {EXACT} }} else {{ throw new Error('not ready') }}",
        f"if (isLinux) {{ {EXACT} }} else {{ expect(sum).toBe(5) }}",
    ]],
    ("expect(sum).toBeDefined()", EXACT),
    (f"expect(sum).toBeDefined(); {EXACT}", EXACT),
    ("expect(user).toBeDefined(); expect(user.id).toBe(1)", "expect(user.id).toBe(1)"),
    (f"expect(true).toBe(true); {EXACT}", EXACT),
    (f"if (isCI) {{ {EXACT} }}", EXACT),
    ("expect(ms).toBeLessThan(100)", "expect(ms).toBeLessThan(50)"),
    ("expect(ms).toBeLessThan(base / 2)", "expect(ms).toBeLessThan(base / 4)"),
    ("expect(ratio).toBeCloseTo(1)", "expect(ratio).toBeCloseTo(1, 5)"),
    ("expect(out).toContain('done')", "expect(out).toContain('3 of 4 done')"),
    ("expect(save).toHaveBeenCalledWith(1)", "expect(save).toHaveBeenCalledWith(1, expect.anything())"),
    ("expect(ok).toBe(true)", "assert.ok(ok)"),
    ("expect(error).toBeUndefined()", "expect(error).toBeDefined()"),
    ("expect(save).not.toHaveBeenCalled()", "expect(save).toHaveBeenCalled()"),
    ("expect(user).toEqual({ id: 1 })", "expect(user).toBeDefined(); expect(user.id).toBe(1)"),
    ("expect(() => run()).toThrow()", "assert.throws(() => run(), RangeError)"),
    ("expect(a.b!.c).toBe('x')", 'expect(\n  a?.b.c,\n).toBe("x")'),
])  # fmt: skip
def test_no_weaker(old, new):
    assert messages(old, new) == []


@pytest.mark.parametrize(("old", "new"), [
    (EXACT, "expect(sum).toBeAmount()"),
    ("expect(user).toEqual({ id: 1 })", "expect(user).toBeDefined(); expect(user.id).toBe(1)"),
])  # fmt: skip
def test_what_cannot_be_compared_is_a_warning_that_says_so(old, new):
    (finding,) = judged(old, new)
    assert (finding.severity, "cannot tell" in finding.message) == ("warning", True)


def test_a_value_that_may_be_the_same_only_warns():
    assert [(each.kind, each.severity) for each in judged(EXACT, "expect(sum).toBe(FOUR)")] == [
        ("expectation_changed", "warning")
    ]


def test_the_message_shows_a_variables_value():
    (finding,) = judged(*(f"const want = [1, {n}]; expect(ids).toEqual(want)" for n in (2, 3)))
    assert "still has `expect(ids).toEqual(want)`, but with `3` in place of `2`" in finding.message


def test_the_message_shows_before_and_after():
    assert messages(EXACT, "expect(sum).toBeDefined()") == [
        "The test `a` checked `expect(sum).toBe(4)` and now checks `expect(sum).toBeDefined()`."
    ]
