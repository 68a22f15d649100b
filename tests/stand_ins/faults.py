"""What the stand-ins for the sources share: a log of requests, and faults to answer with first."""

from dataclasses import replace

from tests.stand_ins.server import Reply


class StandIn:
    def __init__(self):
        self.requests = []
        self._faults = []

    def fail(self, *faults, when=lambda request: True):
        """Answers the next requests that `when` picks with `faults`, one each.

        A fault is a `Reply`, or a function that spoils the right reply.
        """
        self._faults += [(when, fault) for fault in faults]

    def __call__(self, request):
        self.requests.append(request)
        for index, (when, fault) in enumerate(self._faults):
            if when(request):
                del self._faults[index]
                return fault if isinstance(fault, Reply) else fault(self.answer(request))
        return self.answer(request)


def cut_short(reply):
    return replace(reply, is_cut_short=True)


def stalled(reply):
    return replace(reply, stall_s=5)


def unharmed(reply):
    return reply
