"""The web application: the routes, the pages, signing in, and how mistakes are answered."""

import mimetypes
from pathlib import Path
from typing import Annotated

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from pydantic import Field
from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, Response
from starlette.staticfiles import StaticFiles

from weftscan.common.errors import UserError
from weftscan.station.errors import Conflict, NotFound
from weftscan.station.station import Station
from weftscan.station.web import live, review, rolls, styles
from weftscan.station.web.common import Act, Json
from weftscan.station.web.guard import LOGIN, Guard
from weftscan.station.web.password import Password

PAGES = Path(__file__).parents[1] / "pages"
STATUSES = {NotFound: 404, Conflict: 409}


class Login(Act):
    password: Annotated[str, Field(max_length=1000)]


def make_app(station: Station, password: Password | None) -> FastAPI:
    app = FastAPI(openapi_url=None)  # its pages would load scripts from the internet
    app.state.station, app.state.password = station, password
    for routes in (live, rolls, review, styles):
        app.include_router(routes.router)
    for kind in (UserError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(Guard, password=password)
    mimetypes.add_type("text/javascript", ".js")  # some systems' tables call it plain text
    app.mount("/pages", StaticFiles(directory=PAGES, check_dir=False))

    @app.get("/")
    def index() -> Response:
        return FileResponse(PAGES / "index.html")

    @app.post(LOGIN)
    async def sign_in(request: Request, login: Login) -> Json:
        response = Json({})
        if password:
            if not password.is_right(login.password, request):
                raise HTTPException(401, "That is not the station's password.")
            password.sign_in(request, response)
        return response

    @app.post("/api/logout")
    async def sign_out() -> Json:
        response = Json({})
        if password:
            password.sign_out(response)
        return response

    return app


async def _explain(_: Request, error: Exception) -> Response:
    """Answer a mistake with one sentence that a page can show as it is."""
    if isinstance(error, HTTPException):
        return Json({"error": error.detail}, error.status_code)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        name = next(part for part in reversed(first["loc"]) if isinstance(part, str))
        message = f"{name}: {first['msg']}."
    else:
        message = str(error)
    status = next((code for kind, code in STATUSES.items() if isinstance(error, kind)), 400)
    return Json({"error": message.encode(errors="replace").decode()}, status)
