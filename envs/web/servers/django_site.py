"""Django's admin over its own applications, with no model or template of ours. Run with a database's path."""

import os
import secrets
import sys
import threading
from typing import Any

import django
from django.conf import settings
from django.core.management import call_command
from django.http import HttpResponseRedirect
from django.urls import path

APPS = ("admin", "auth", "contenttypes", "flatpages", "messages", "redirects", "sessions", "sites")

urlpatterns: list[Any] = []


def configure(database: str) -> None:
    processors = [
        "django.template.context_processors.request",
        "django.contrib.auth.context_processors.auth",
        "django.contrib.messages.context_processors.messages",
    ]
    settings.configure(
        ALLOWED_HOSTS=["127.0.0.1"],
        DATABASES={
            "default": {
                "ENGINE": "django.db.backends.sqlite3",
                "NAME": database,
                "OPTIONS": {"init_command": "pragma synchronous = off"},
            }
        },
        INSTALLED_APPS=[f"django.contrib.{app}" for app in APPS],
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.common.CommonMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
        ],
        MIGRATION_MODULES=dict.fromkeys(APPS),  # tables made straight from the models are ready sooner
        PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],  # quick; the accounts are made up
        ROOT_URLCONF=__name__,
        SECRET_KEY=secrets.token_hex(),
        SITE_ID=1,
        STATIC_URL="/static/",
        TEMPLATES=[
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "APP_DIRS": True,
                "OPTIONS": {"context_processors": processors},
            }
        ],
        TIME_ZONE="UTC",
    )
    django.setup()


def serve() -> None:
    # These need the settings.
    from django.contrib import admin, auth
    from django.contrib.staticfiles.handlers import StaticFilesHandler
    from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
    from django.core.wsgi import get_wsgi_application

    def signed_in(request: Any) -> Any:
        auth.login(request, auth.get_user_model().objects.get(username="admin"))
        return HttpResponseRedirect("/admin/")

    urlpatterns.extend([path("admin/", admin.site.urls), path("signed-in/", signed_in)])
    call_command("migrate", run_syncdb=True, skip_checks=True, verbosity=0)
    server = ThreadedWSGIServer(("127.0.0.1", 0), WSGIRequestHandler)
    server.set_app(StaticFilesHandler(get_wsgi_application()))
    threading.Thread(target=server.serve_forever).start()
    print(server.server_port, flush=True)


if __name__ == "__main__":
    configure(sys.argv[1])
    serve()
    sys.stdin.read()  # ends when the suite does, even by SIGKILL
    os._exit(0)
