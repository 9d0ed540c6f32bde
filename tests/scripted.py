"""A model whose replies the test decides, for exact control flow."""

from rci_agent.models.base import Reply, Usage


class ScriptedModel:
    """Each reply is a string, a `Reply`, an exception to raise, or a function of the request."""

    def __init__(self, *replies, repeat=False):
        self.replies = list(replies)
        self.repeat = repeat
        self.requests = []

    def complete(self, request):
        index = len(self.requests)
        self.requests.append(request)
        reply = self.replies[index % len(self.replies) if self.repeat else index]
        if isinstance(reply, BaseException):
            raise reply
        reply = reply(request) if callable(reply) else reply
        return reply if isinstance(reply, Reply) else Reply(reply, Usage(100, 10))

    def close(self):
        pass

    @property
    def stages(self):
        return [request.stage for request in self.requests]

    @property
    def everything_sent(self):
        return "\n".join(message["content"] for request in self.requests for message in request.messages)
