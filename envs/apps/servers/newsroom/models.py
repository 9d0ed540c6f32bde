from django.db import models
from wagtail.fields import RichTextField
from wagtail.models import Page
from wagtail.snippets.models import register_snippet


@register_snippet
class Author(models.Model):
    name = models.CharField(max_length=100)

    class Meta:
        ordering = ("name",)

    def __str__(self):
        return self.name


class Section(Page):
    subpage_types = ("Section", "Article")


class Article(Page):
    date = models.DateField("Post date")
    author = models.ForeignKey(Author, on_delete=models.PROTECT, related_name="+")
    body = RichTextField(features=["h2", "bold", "italic", "ul", "link"])

    content_panels = (*Page.content_panels, "date", "author", "body")
    subpage_types = ()
