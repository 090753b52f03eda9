import threading

from doubles.depot import Clerk


def test_servers_are_mapped_while_the_judge_sits_its_exam(build, depot):
    mapping, waited_in_vain = threading.Event(), []

    class SlowJudge(Clerk):
        def map(self, tool):
            mapping.set()
            return super().map(tool)

        def judge_exam(self, case):
            if not (waited_in_vain or mapping.wait(30)):
                waited_in_vain.append(case)
            return super().judge_exam(case)

    result = build(SlowJudge(), servers=depot.save())
    assert len(result.items) == 1
    assert not waited_in_vain
