"""Experts on pictures. Files are opened here, because a pipeline would also fetch an address."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import transformers
from PIL import Image, ImageOps

from rci_agent.experts.catalogue import Expert
from rci_agent.experts.loading import folder_of, load_weights, part, pipeline, weights
from rci_agent.experts.tasks import ExpertError

FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")
MAX_PIXELS = 60_000_000
MAX_LINES = 100
SURE_ENOUGH = 0.8
INK_CONTRAST = 60
LEAST_LINE_HEIGHT = 5


def classify(expert: Expert, image: Path) -> str:
    picture, model = _open(image), weights(expert, "AutoModelForImageClassification")
    best = pipeline(expert, model, image_processor=part(expert, "AutoImageProcessor"))(picture)[0]
    return f"{best['label']} ({best['score']:.2f})"


def detect(expert: Expert, image: Path) -> str:
    picture = _open(image)
    finder = pipeline(expert, _detector(expert), image_processor=part(expert, "AutoImageProcessor"))
    return "\n".join(
        "{label} ({score:.2f}) at {xmin},{ymin} to {xmax},{ymax}".format(**found, **found["box"])
        for found in finder(picture, threshold=SURE_ENOUGH)
    )


def read(expert: Expert, image: Path) -> str:
    lines = _lines(_open(image))
    if not 0 < len(lines) <= MAX_LINES:
        raise ExpertError(f"{image.name} shows {len(lines)} lines of print; 1 to {MAX_LINES} can be read")
    model = weights(expert, "AutoModelForImageTextToText")
    processor, tokenizer = part(expert, "AutoImageProcessor"), part(expert, "AutoTokenizer")
    written = (model.generate(**processor(line, return_tensors="pt"), max_length=128) for line in lines)
    return "\n".join(tokenizer.decode(tokens[0], skip_special_tokens=True).strip() for tokens in written)


def _open(path: Path) -> Image.Image:
    try:
        with Image.open(path, formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise ExpertError(f"{path.name} has more than {MAX_PIXELS:,} pixels")
            upright = ImageOps.exif_transpose(image).convert("RGBA")
    except OSError as error:
        raise ExpertError(f"cannot read {path.name} as a picture ({', '.join(FORMATS)})") from error
    return Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert("RGB")


def _lines(picture: Image.Image) -> list[Image.Image]:
    """TrOCR reads one line at a time, so the picture is cut at its blank rows."""
    grey = np.asarray(picture.convert("L"), dtype=np.int16)
    ink = abs(grey - int(np.median(grey))) > INK_CONTRAST
    edges = np.flatnonzero(np.diff(ink.any(axis=1), prepend=False, append=False))
    lines = []
    for top, bottom in edges.reshape(-1, 2).tolist():
        if bottom - top >= LEAST_LINE_HEIGHT:
            columns, margin = np.flatnonzero(ink[top:bottom].any(axis=0)).tolist(), (bottom - top) // 5
            right, low = min(columns[-1] + margin, picture.width), min(bottom + margin, picture.height)
            lines.append(picture.crop((max(columns[0] - margin, 0), max(top - margin, 0), right, low)))
    return lines


def _detector(expert: Expert) -> Any:
    """DETR's weights name timm's ResNet-50, which needs torchvision. Transformers has the same network."""
    config = part(expert, "AutoConfig")
    backbone = getattr(getattr(config, "backbone_config", None), "backbone", None)
    if config.model_type != "detr" or backbone != "resnet50" or config.dilation:
        return weights(expert, "AutoModelForObjectDetection")
    config.backbone_config = transformers.AutoConfig.for_model("resnet", out_indices=[1, 2, 3, 4])
    with safetensors.safe_open(folder_of(expert) / "model.safetensors", "pt") as file:
        names = {re.escape(key): _without_timm(key) for key in file.keys() if ".backbone." in key}  # noqa: SIM118
    return load_weights(expert, "AutoModelForObjectDetection", config=config, key_mapping=names)


def _without_timm(key: str) -> str:
    *_, inner = key.partition("conv_encoder.model.")
    inner = re.sub(r"^(conv|bn)1\.", r"embedder.embedder.\1.", inner)
    inner = re.sub(r"^layer(\d)", lambda found: f"encoder.stages.{int(found[1]) - 1}.layers", inner)
    inner = re.sub(r"(conv|bn)(\d)", lambda found: f"layer.{int(found[2]) - 1}.{found[1]}", inner)
    inner = inner.replace("downsample.0", "shortcut.conv").replace("downsample.1", "shortcut.bn")
    return "model.backbone.model." + inner.replace(".conv.", ".convolution.").replace(
        ".bn.", ".normalization."
    )
