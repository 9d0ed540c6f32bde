"""A machine-learning team's studio on Gradio. Run with a port, and with any password in STUDIO_PASSWORD."""

import os
import sys
from pathlib import Path

import gradio as gr
from modelscope_studio.components import base, pro
from PIL import Image
from store import as_csv, column, insert, query, update

LANGUAGES = ["Danish", "Dutch", "English", "French", "German", "Italian", "Polish", "Spanish", "Swedish"]
LICENCES = ["Apache 2.0", "BSD 3-Clause", "CC BY 4.0", "CC BY-SA 4.0", "GPL 3.0", "MIT"]
QUOTA_COLUMNS = ["team", "lead", "gpu_hours", "active"]


def models_tab():
    def register(name, task, licence, languages, day, card, threshold, public):
        if not (name and task and licence and day and card):
            raise gr.Error("A name, a task, a licence, a release date and a model card are required")
        row = {"name": name, "task": task, "licence": licence, "languages": ", ".join(sorted(languages))}
        row |= {"released": day[:10], "card": Path(card).read_text(), "threshold": threshold}
        insert("models", **row, public=int(public))
        gr.Success(f"Registered {name}")

    with gr.Row():
        fields = [gr.Textbox(label="Model name"), gr.Radio(["Speech", "Text", "Vision"], label="Task")]
    with gr.Row():
        fields.append(gr.Dropdown(LICENCES, value=None, label="Licence"))
        fields.append(gr.Dropdown(LANGUAGES, value=[], multiselect=True, label="Languages"))
        fields.append(gr.DateTime(label="Release date", include_time=False, type="string"))
    fields.append(gr.File(label="Model card"))
    with gr.Accordion("Advanced", open=False):
        fields.append(gr.Slider(0, 1, 0.5, step=0.05, label="Confidence threshold"))
        fields.append(gr.Checkbox(True, label="Listed publicly"))
    gr.Button("Register", variant="primary").click(register, fields)


def quotas_tab():
    def rows():
        return [[row[name] for name in QUOTA_COLUMNS] for row in query("select * from quotas")]

    def save(edited):
        numbers = {row["team"]: row["id"] for row in query("select * from quotas")}
        if not all(str(hours).isdecimal() for _, _, hours, _ in edited):
            raise gr.Error("GPU hours must be whole numbers")
        for team, lead, hours, active in edited:
            row = {"team": team, "lead": lead, "gpu_hours": int(hours)}
            row["active"] = int(str(active).lower() in ("true", "1"))
            update("quotas", numbers.pop(team), **row) if team in numbers else insert("quotas", **row)
        for number in numbers.values():
            query("delete from quotas where id = ?", number)
        gr.Success("Quotas saved")

    grid = gr.Dataframe(
        lambda: [[*row[:3], bool(row[3])] for row in rows()],
        headers=["Team", "Lead", "GPU hours", "Active"],
        datatype=["str", "str", "number", "bool"],
        type="array",
        interactive=True,
        max_height=400,
    )
    gr.Button("Save quotas", variant="primary").click(save, grid)


def playground_tab():
    def answer(question, model, history):
        facts = [row for row in query("select * from answers") if row["city"].lower() in question.lower()]
        reply = next((row["reply"] for row in facts if row["model"] == model), "I do not know.")
        said = {"role": "assistant", "content": f"{model}: {reply}"}
        return "", [*history, {"role": "user", "content": question}, said]

    def rate(history, event: gr.LikeData):
        reply = history[event.index]["content"][0]["text"]
        query("delete from ratings where reply = ?", reply)
        if rating := {True: "Like", False: "Dislike"}.get(event.liked, event.liked):
            insert("ratings", reply=reply, rating=rating)
            gr.Success("Rating recorded")

    model = gr.Dropdown(column("answers", "model"), label="Model")
    chat = gr.Chatbot(label="Conversation", feedback_options=["Like", "Dislike", "Inaccurate", "Offensive"])
    question = gr.Textbox(label="Message", submit_btn=True)
    question.submit(answer, [question, model, chat], [question, chat])
    chat.like(rate, chat)


def scorers_tab():
    def load(name):
        return query("select code from scorers where name = ?", name)[0]["code"]

    def save(name, code):
        query("update scorers set code = ? where name = ?", code, name)
        gr.Success(f"Saved {name}")

    names = column("scorers", "name")
    scorer = gr.Dropdown(names, label="Scorer")
    with base.Application():
        editor = pro.MonacoEditor(load(names[0]), language="python", height=300)
    scorer.change(load, scorer, editor)
    gr.Button("Save scorer", variant="primary").click(save, [scorer, editor])


def photos_tab():
    def pick(event: gr.SelectData):
        photo = photos[event.index]["id"]
        (row,) = query("select * from photos where id = ?", photo)
        return photo, gr.CheckboxGroup(value=row["tags"].split(), label=f"Tags of {row['name']}")

    def save(photo, tags):
        if photo is None:
            raise gr.Error("Choose a photo first")
        update("photos", photo, tags=" ".join(sorted(tags)))
        gr.Success("Tags saved")

    photos, chosen = query("select * from photos"), gr.State()
    pictures = [(Image.new("RGB", (320, 240), row["colour"]), row["name"]) for row in photos]
    gallery = gr.Gallery(pictures, label="Photos", columns=6, height=360, interactive=False)
    tags = gr.CheckboxGroup(["blurred", "cropped", "dark", "duplicate", "indoor", "outdoor"], label="Tags")
    gallery.select(pick, None, [chosen, tags])
    gr.Button("Save tags", variant="primary").click(save, [chosen, tags])


def export_tab():
    def export(files, kind):
        if not files:
            raise gr.Error("Choose at least one file")
        texts = [line for file in files for line in Path("datasets", file).read_text().split()]
        rows = as_csv([{"sample": text} for text in texts], ["sample"])
        (merged := Path(f"samples.{kind.lower()}")).write_text(rows if kind == "CSV" else "\n".join(texts))
        return str(merged)

    names = sorted(str(file.relative_to("datasets")) for file in Path("datasets").glob("*/*"))
    chosen = gr.Dropdown(names, value=[], multiselect=True, label="Dataset files")
    kind = gr.Radio(["TXT", "CSV"], value="TXT", label="Format")
    merge, merged = gr.Button("Merge", variant="primary"), gr.File(label="Merged file", interactive=False)
    merge.click(export, [chosen, kind], merged)


if __name__ == "__main__":
    with gr.Blocks(title="Model studio", analytics_enabled=False) as studio:
        gr.Markdown("# Model studio")
        for tab in (models_tab, quotas_tab, playground_tab, scorers_tab, photos_tab, export_tab):
            with gr.Tab(tab.__name__.removesuffix("_tab").title()):
                tab()
    password = os.environ["STUDIO_PASSWORD"]
    studio.launch(
        server_name="127.0.0.1",
        server_port=int(sys.argv[1]),
        auth=("maintainer", password) if password else None,
        theme=gr.themes.Default(font=["sans-serif"], font_mono=["monospace"]),  # the stock fonts are fetched
        footer_links=[],
    )
