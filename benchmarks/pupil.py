"""A visitor without a browser. Forty browsers would measure the machine that runs them, not the server."""

import asyncio
import time

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect


class Pupil:
    """Speaks Streamlit's own protocol, so the server does all the work of drawing pages."""

    def __init__(self, socket: ClientConnection) -> None:
        self.socket, self.page, self.headings = socket, "", ""
        self.buttons: dict[str, str] = {}
        self.polling: tuple[str, float] | None = None

    @classmethod
    async def arrive(cls, url: str, sample: str) -> "Pupil":
        pupil = cls(
            await connect(f"{url.replace('http', 'ws')}/_stcore/stream", max_size=None, ping_interval=None, proxy=None)
        )
        await pupil.rerun()
        await pupil.rerun(click=sample)
        return pupil

    async def compare(self) -> float:
        """Click, then poll as the page would until the verdict is drawn."""
        started = time.perf_counter()
        await self.rerun(click="Compare encoders now")
        while "use " not in self.headings.lower():
            assert self.polling, self.headings
            await asyncio.sleep(self.polling[1])
            await self.rerun(fragment=self.polling[0])
        return time.perf_counter() - started

    async def wait_for_the_ladder(self) -> None:
        while self.polling:
            await asyncio.sleep(self.polling[1])
            await self.rerun(fragment=self.polling[0])

    async def rerun(self, click: str | None = None, fragment: str = "") -> None:
        request = BackMsg()
        request.rerun_script.page_script_hash, request.rerun_script.fragment_id = self.page, fragment
        if click:
            button = next(button for label, button in self.buttons.items() if click in label)
            request.rerun_script.widget_states.widgets.add(id=button, trigger_value=True)
        await self.socket.send(request.SerializeToString())
        while True:
            message = ForwardMsg.FromString(await self.socket.recv(decode=False))
            element, kind = message.delta.new_element, message.WhichOneof("type")
            if kind == "navigation":
                self.polling = None
                self.page = message.navigation.page_script_hash
            elif kind == "auto_rerun":
                self.polling = (message.auto_rerun.fragment_id, message.auto_rerun.interval)
            elif kind == "script_finished" and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                return
            self.buttons[element.button.label] = element.button.id
            self.headings += element.heading.body
