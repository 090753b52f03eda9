"""The failures that are not a model's mistake or a tool's refusal."""


class GoldcallError(Exception):
    """A failure whose message is written for the user."""


class InputError(GoldcallError):
    """Bad usage or input. The message names the place and the fix."""


class ReleaseBlocked(GoldcallError):
    """The quality gate refused the items, so no release was written."""


class Parked(Exception):
    """A call has no answer yet. Its candidate waits for a later run and gets no label."""


class InfrastructureFailure(Parked):
    """A provider or server failed for reasons that say nothing about the candidate."""


class ContextOverflow(InfrastructureFailure):
    """The prompt, with its tools, is more than the model can read."""


class MissingProgram(InfrastructureFailure):
    """This machine lacks a program. The message names it, and says how to get it."""


class Barred(InfrastructureFailure):
    """A tool that claims to only read was seen to write, and no longer runs."""


class Waiting(Parked):
    """The call is in a batch file, and its result has not come."""


class BudgetSpent(Parked):
    """The call would pass the spend cap or the time limit."""


class ProtocolError(InfrastructureFailure):
    """The server lives, and answered a call with a JSON-RPC error in place of a result."""

    answer = ""
    """The error's words, as a client would show them."""
