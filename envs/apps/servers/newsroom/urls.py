from django.contrib import auth
from django.shortcuts import redirect
from django.urls import include, path
from django.views.static import serve


def signed_in(request):
    auth.login(request, auth.get_user_model().objects.get(username="editor"))
    return redirect("/admin/")


urlpatterns = [
    path("admin/", include("wagtail.admin.urls")),
    path("documents/", include("wagtail.documents.urls")),
    path("media/<path:path>", serve, {"document_root": "media"}),
    path("signed-in/", signed_in),
    path("", include("wagtail.urls")),
]
