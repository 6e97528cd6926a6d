"""Calling tools as a model does, in a real run whose changes land."""

import json

from tests.support.model import call, say


class ToolUse:
    def __init__(self, vault, model, host):
        self._vault, self._model, self._host = vault, model, host
        self.run = None
        self._between = {}
        vault.add_job("Chore")

    async def __call__(self, tool, /, **arguments):
        """What the tool told the model."""
        [result] = await self.in_turn((tool, arguments))
        return result

    async def in_turn(self, *steps):
        """Several calls in one run. A step is a tool and its arguments, or a function to call."""
        replies = [step if callable(step) else call(step[0], **step[1]) for step in steps]
        for count, action in self._between.items():
            reply = [*replies, say("Done.")][count]
            replies[count : count + 1] = [lambda _, do=action, reply=reply: (do(), reply)[1]]
        self._between = {}
        self._model.script(*replies)
        self.run = await self._host.run_job("chore")
        return self._model.requests[-1].results

    def between(self, action, after):
        """What the user does in the next run, once `after` calls have been made."""
        self._between[after] = action

    def switch_on(self, plugin, **settings):
        listed = ".obsidian/community-plugins.json"
        self._vault.write(
            listed, json.dumps([*json.loads(self._vault.read(listed) or "[]"), plugin])
        )
        self._vault.write(f".obsidian/plugins/{plugin}/data.json", json.dumps(settings))
