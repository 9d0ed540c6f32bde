"""Serves the site, filled from `seed.json`. Run with a port."""

import hashlib
import json
import os
import secrets
import shutil
import sys
from pathlib import Path

import django
from django.conf import settings
from django.core.management import call_command

HERE, DATABASE = Path(__file__).parent, Path("site.sqlite3")
PUBLISHED = "2025-12-31T09:00Z"
WAGTAIL = ("admin", "contrib.redirects", "documents", "images", "search", "sites", "snippets", "users")
DJANGO = ("auth", "contenttypes", "messages", "sessions", "staticfiles")


def configure():
    processors = [
        "django.template.context_processors.request",
        "django.contrib.auth.context_processors.auth",
        "django.contrib.messages.context_processors.messages",
    ]
    pages = dict.fromkeys(
        ("newsroom/section.html", "newsroom/article.html"),
        "{% load wagtailcore_tags %}<h1>{{ page.title }}</h1>{{ page.body|default:''|richtext }}",
    )
    loaders = [
        ("django.template.loaders.locmem.Loader", pages),
        "django.template.loaders.app_directories.Loader",
    ]
    options = {"init_command": "pragma synchronous = off", "transaction_mode": "IMMEDIATE", "timeout": 60}
    settings.configure(
        ALLOWED_HOSTS=["127.0.0.1"],
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": DATABASE, "OPTIONS": options}},
        DEFAULT_AUTO_FIELD="django.db.models.AutoField",
        INSTALLED_APPS=[
            "newsroom",
            *(f"wagtail.{app}" for app in WAGTAIL),
            *("wagtail", "modelcluster", "taggit", "django_filters"),
            *(f"django.contrib.{app}" for app in DJANGO),
        ],
        LOGGING={
            "version": 1,
            "handlers": {"log": {"class": "logging.StreamHandler"}},
            "root": {"handlers": ["log"], "level": "ERROR"},
        },
        EMAIL_BACKEND="django.core.mail.backends.dummy.EmailBackend",
        MEDIA_ROOT=Path("media").absolute(),
        MEDIA_URL="/media/",
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.common.CommonMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
        ],
        MIGRATION_MODULES={"newsroom": "newsroom_migrations"},
        PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],  # quick; the account is made up
        ROOT_URLCONF="newsroom.urls",
        SECRET_KEY=secrets.token_hex(),
        STATIC_URL="/static/",
        TEMPLATES=[
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "OPTIONS": {
                    "context_processors": processors,
                    "loaders": [("django.template.loaders.cached.Loader", loaders)],
                },
            }
        ],
        TIME_ZONE="UTC",
        WAGTAILADMIN_BASE_URL=f"http://127.0.0.1:{sys.argv[1]}",
        WAGTAILSEARCH_BACKENDS={"default": {"BACKEND": "wagtail.search.backends.database.fallback"}},
        WAGTAIL_ENABLE_UPDATE_CHECK=False,
        WAGTAIL_ENABLE_WHATS_NEW_BANNER=False,
        WAGTAIL_GRAVATAR_PROVIDER_URL=None,
        WAGTAIL_SITE_NAME="Newsroom",
    )
    django.setup()


def create_tables():
    """Migrating is slow, so the empty database is kept beside the installed packages."""
    from wagtail import __version__

    sources = b"".join(file.read_bytes() for file in sorted(HERE.glob("*.py")))
    kept = Path(sys.prefix, f"newsroom-{__version__}-{hashlib.sha256(sources).hexdigest()[:12]}.sqlite3")
    if kept.exists():
        shutil.copy(kept, DATABASE)
        return
    sys.path.append(str(Path.cwd()))  # where the site's own migrations are written
    Path("newsroom_migrations").mkdir()
    Path("newsroom_migrations", "__init__.py").touch()
    call_command("makemigrations", "newsroom", skip_checks=True, verbosity=0)
    call_command("migrate", skip_checks=True, verbosity=0)
    Path(shutil.copy(DATABASE, f"{kept}.{os.getpid()}")).replace(kept)


def fill(seed):
    from django.contrib.auth.models import User
    from django.db import transaction
    from wagtail.models import Page, Site

    from newsroom.models import Article, Author, Section

    with transaction.atomic():
        User.objects.create_superuser("editor", "editor@example.org", seed["password"])
        authors = {name: Author.objects.create(name=name) for name in seed["authors"]}
        home = Page.objects.get(depth=1).add_child(instance=Section(title="Gazette"))
        Site.objects.update(root_page=home, hostname="127.0.0.1", port=sys.argv[1])
        Page.objects.filter(slug="home").delete()
        for title, articles in seed["sections"].items():
            section = home.add_child(instance=Section(title=title))
            for article in articles:
                section.add_child(instance=Article(**article | {"author": authors[article["author"]]}))
        Page.objects.update(first_published_at=PUBLISHED, latest_revision_created_at=PUBLISHED)


def serve():
    from django.contrib.staticfiles.handlers import StaticFilesHandler
    from django.core.servers.basehttp import run
    from django.core.wsgi import get_wsgi_application

    run("127.0.0.1", int(sys.argv[1]), StaticFilesHandler(get_wsgi_application()), threading=True)


configure()
create_tables()
fill(json.loads(Path("seed.json").read_text()))
serve()
