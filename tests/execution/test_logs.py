"""Reading a program's output."""

from cco_action.execution.logs import LogFollower, tail


def test_a_line_is_passed_on_once_it_is_whole(tmp_path):
    log, seen = tmp_path / "log", []
    with log.open("wb", buffering=0) as writer:
        follower = LogFollower(log, lambda _, line: seen.append(line))
        writer.write(b"one\r\n\ncaf\xc3")
        follower.poll()
        assert seen == ["one"]
        writer.write(b"\xa9\nlast")
    follower.close()
    assert seen == ["one", "café", "last"]


def test_the_tail_is_valid_text_whatever_the_bytes(tmp_path):
    log = tmp_path / "log"
    log.write_bytes(b"start a\0b\0\xff")
    assert tail(log, 5) == "a\0b\0\N{REPLACEMENT CHARACTER}"
