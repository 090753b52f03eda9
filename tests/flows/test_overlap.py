import threading

from doubles.depot import Clerk
from doubles.endpoint import Refusal
from doubles.setups import TIME_SERVER, servers_file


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


def test_exams_that_fail_are_not_sat_again_for_each_server(build, endpoint, tmp_path):
    options = TIME_SERVER["goldcall"]
    mapped = TIME_SERVER | {"goldcall": options | {"map": f"{options['install']}/map.yaml"}}
    servers = servers_file(tmp_path, east=mapped, west=mapped)
    result = build(lambda body: Refusal(500, "down"), servers=servers, limits={"retries": 0})
    asked = [str(body) for body in endpoint.requests]
    assert result.stop == "waiting" and len(asked) == len(set(asked))
