"""Experts on speech."""

import wave
from pathlib import Path

import soundfile
import soxr

from rci_agent.experts.catalogue import Expert
from rci_agent.experts.loading import folder_of, part, pipeline, weights
from rci_agent.experts.tasks import ExpertError

MAX_SECONDS = 1800
SILENCE = 0.001


def transcribe(expert: Expert, audio: Path) -> str:
    try:
        with soundfile.SoundFile(audio) as file:
            if file.frames > MAX_SECONDS * file.samplerate:
                raise ExpertError(f"{audio.name} is longer than {MAX_SECONDS // 60} minutes")
            sound, rate = file.read(dtype="float32", always_2d=True).mean(axis=1), file.samplerate
    except soundfile.SoundFileError as error:
        raise ExpertError(f"cannot read {audio.name} as a recording (WAV, FLAC, OGG, MP3)") from error
    if abs(sound).max(initial=0) < SILENCE:
        raise ExpertError(f"{audio.name} is silent")  # Whisper would make words up
    whisper = part(expert, "AutoConfig").model_type == "whisper"
    model = weights(expert, "AutoModelForSpeechSeq2Seq" if whisper else "AutoModelForCTC")
    ears = part(expert, "AutoFeatureExtractor")
    listener = pipeline(expert, model, feature_extractor=ears, tokenizer=part(expert, "AutoTokenizer"))
    # Whisper needs timestamps to go on past its first 30 seconds.
    options = {"return_timestamps": True} if whisper else {"chunk_length_s": 30}
    return str(listener(soxr.resample(sound, rate, ears.sampling_rate), **options)["text"]).strip()


def speak(expert: Expert, text: str, into: Path) -> str:
    """Piper voices are ONNX graphs: like safetensors, they hold no pickle and no Python."""
    from piper import PiperVoice, SynthesisConfig

    if not any(map(str.isalnum, text)):
        raise ExpertError("the text has no words to speak")
    voice = PiperVoice.load(folder_of(expert) / expert.voice)
    with wave.open(str(into), "wb") as file:
        # Without noise the same text gives the same sound, and no word is slurred by chance.
        voice.synthesize_wav(text, file, SynthesisConfig(noise_scale=0, noise_w_scale=0))
    return str(into)
