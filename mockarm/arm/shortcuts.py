"""Answers that spare azurerm 3.x, and 4.x before 4.67, the 10 s sleeps that they cannot be told to skip.

Real Azure never answers like this, so only a client that `mockarm run` has marked gets them, only while no fault is
on, and only for a write that has already succeeded. What the client concludes is therefore the same.
"""

from mockarm.arm import polling
from mockarm.arm.call import Call
from mockarm.messages import Response
from mockarm.settings import SLEEPER_MARK


def shorten(call: Call, response: Response) -> Response:
    operation, request = call.operation, call.request
    agent = request.headers.get("user-agent", "")
    is_sleeper = SLEEPER_MARK in agent and agent.startswith("HashiCorp/go-azure-sdk")
    if not (is_sleeper and operation and operation.status == "Succeeded"):
        return response
    if request.method == "DELETE" and response.status == 202:
        # The SDK ignores the operation of a DELETE, but not that of the GET which a redirect makes of it.
        path = f"/subscriptions/{call.id.subscription}/{polling.ACCEPTED}/{operation.id}"
        return Response(303, {"Location": f"{request.origin}{path}?api-version={call.api_version}"})
    if request.method == "PUT" and response.status == 200 and "Terraform Plugin SDK/" in agent:
        # 3.x follows the operation only of a 201.
        written = call.revisions[0].after
        if written and 201 in written.type.verbs["PUT"]:
            return Response(201, response.headers, response.body)
    return response
