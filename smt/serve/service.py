"""What the routes share."""

from dataclasses import dataclass

from starlette.requests import Request

from smt.serve.detection import Detector
from smt.serve.lanes import Lanes
from smt.serve.models import Models


@dataclass(frozen=True)
class Service:
    models: Models
    detector: Detector
    lanes: Lanes


def service_of(request: Request) -> Service:
    return request.app.state.service
