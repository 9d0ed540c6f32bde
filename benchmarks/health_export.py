"""Writes a made-up Apple Health export of a given size, and knows what its days add up to.

python benchmarks/health_export.py export.xml --megabytes 1000
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from pathlib import Path

LAST_DAY = date(2026, 12, 27)
BYTES_A_DAY = 412_000
HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE HealthData [
<!-- HealthKit Export Version: 14 -->
<!ELEMENT HealthData (ExportDate,Me,(Record|Correlation|Workout|ActivitySummary)*)>
]>
<HealthData locale="en_US">
 <ExportDate value="2026-12-28 09:00:00 -0500"/>
 <Me HKCharacteristicTypeIdentifierDateOfBirth="1988-04-12"/>
"""
QUANTITY = "HKQuantityTypeIdentifier"
APP = 'sourceName="Eat &amp; Drink" sourceVersion="4.1"'
Truth = dict[str, dict[str, float]]


def metadata(key: str, value: object) -> str:
    return f'  <MetadataEntry key="{key}" value="{value}"/>\n'


class Diary:
    """Each method gives one day's elements of one kind. Times are in seconds from that day's midnight."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.truth: Truth = defaultdict(lambda: defaultdict(float))

    def device(self, model: str) -> str:
        name, hardware = ("Apple\xa0Watch", "Watch6,1") if model == "Watch" else ("iPhone", "iPhone14,2")
        return (
            f'sourceName="Ren&#233;e\u2019s {name}" sourceVersion="10.6" device="&lt;&lt;HKDevice: '
            f"0x{self.random.getrandbits(36):x}&gt;, name:{name}, manufacturer:Apple Inc., model:{model}, "
            f'hardware:{hardware}, software:10.6&gt;"'
        )

    def times(self, day: date, start: int, seconds: int) -> str:
        begin, end = (
            f"{day + timedelta(at // 86400)} {at // 3600 % 24:02}:{at // 60 % 60:02}:{at % 60:02} -0500"
            for at in (start, start + seconds)
        )
        return f'creationDate="{end}" startDate="{begin}" endDate="{end}"'

    def record(self, type: str, source: str, unit: str, times: str, value: object, inner: str = "") -> str:
        kind = f'{QUANTITY}{type}" unit="{unit}' if unit else f"HKCategoryTypeIdentifier{type}"
        end = f">\n{inner} </Record>\n" if inner else "/>\n"
        return f' <Record type="{kind}" {source} {times} value="{value}"{end}'

    def walking(self, day: date) -> Iterator[str]:
        for start in self.random.sample(range(7 * 3600, 22 * 3600, 900), self.random.randint(20, 50)):
            steps = self.random.randint(20, 500)
            self.truth[str(day)]["steps"] += steps
            # The watch is sometimes off. Otherwise the phone counts most of the same walk again.
            worn = self.random.random() < 0.85
            seen = [("Watch", 0, 600, steps), ("iPhone", 20, 550, int(steps * 0.9))]
            for model, later, seconds, count in seen if worn else [("iPhone", 0, 600, steps)]:
                source, times = self.device(model), self.times(day, start + later, seconds)
                yield self.record("StepCount", source, "count", times, count)
                yield self.record("DistanceWalkingRunning", source, "mi", times, round(count / 2100, 5))

    def energy(self, day: date) -> Iterator[str]:
        for start in self.random.sample(range(7 * 3600, 23 * 3600, 60), 380):
            kcal = round(self.random.uniform(0.1, 2.6), 3)
            self.truth[str(day)]["active_kcal"] += kcal
            yield self.record(
                "ActiveEnergyBurned", self.device("Watch"), "Cal", self.times(day, start, 60), kcal
            )
        for start in range(0, 86400, 900):
            yield self.record(
                "BasalEnergyBurned", self.device("Watch"), "Cal", self.times(day, start, 900), 17.2
            )

    def heart(self, day: date) -> Iterator[str]:
        watch, rate = self.device("Watch"), "count/min"
        for start in range(self.random.randrange(270), 86400, 270):
            context = metadata("HKMetadataKeyHeartRateMotionContext", 1)
            yield self.record(
                "HeartRate", watch, rate, self.times(day, start, 0), self.random.randint(52, 110), context
            )
        yield self.record(
            "RestingHeartRate", watch, rate, self.times(day, 60, 80000), self.random.randint(54, 63)
        )
        beats = "".join(
            f'   <InstantaneousBeatsPerMinute bpm="61" time="3:00:{n:02}.10 AM"/>\n' for n in range(60)
        )
        inner = f"  <HeartRateVariabilityMetadataList>\n{beats}  </HeartRateVariabilityMetadataList>\n"
        yield self.record(
            "HeartRateVariabilitySDNN",
            watch,
            "ms",
            self.times(day, 10800, 60),
            self.random.randint(30, 70),
            inner,
        )
        yield self.record("WalkingSpeed", self.device("iPhone"), "mi/hr", self.times(day, 40000, 9), 2.9)

    def sleep(self, day: date) -> Iterator[str]:
        def spell(source: str, state: str, start: int, seconds: int) -> str:
            value, zone = f"HKCategoryValueSleepAnalysis{state}", metadata("HKTimeZone", "America/New_York")
            return self.record("SleepAnalysis", source, "", self.times(day, start, seconds), value, zone)

        start = at = -self.random.randrange(600, 7200)
        for state in ["AsleepCore", "AsleepDeep", "AsleepCore", "Awake", "AsleepREM"] * 4:
            seconds = self.random.randrange(60, 400) if state == "Awake" else self.random.randrange(900, 2400)
            self.truth[str(day)]["sleep_hours"] += seconds / 3600 * (state != "Awake")
            yield spell('sourceName="Ren&#233;e\u2019s Apple\xa0Watch"', state, at, seconds)
            at += seconds
        yield spell('sourceName="Ren&#233;e\u2019s iPhone"', "InBed", start - 900, at - start + 1500)
        yield spell('sourceName="Dozer"', "AsleepUnspecified", start + 300, at - start - 600)

    def meals(self, day: date) -> Iterator[str]:
        for hour in self.random.sample(range(7, 22), self.random.randint(3, 9)):
            self.truth[str(day)]["water_ml"] += 8 * 29.5735295625
            yield self.record("DietaryWater", APP, "fl_oz_us", self.times(day, hour * 3600, 0), 8)
        for hour in (8, 13, 19):
            times, kcal = self.times(day, hour * 3600, 0), self.random.randint(400, 900)
            self.truth[str(day)]["food_kcal"] += kcal
            meal = self.record(
                "DietaryEnergyConsumed", APP, "Cal", times, kcal, metadata("HKFoodType", "Mac &amp; cheese")
            )
            yield meal
            yield f' <Correlation type="HKCorrelationTypeIdentifierFood" {APP} {times}>\n'
            yield f"{meal} </Correlation>\n"
        pounds = round(150 + (LAST_DAY - day).days % 400 / 40 + self.random.random(), 1)
        yield self.record("BodyMass", 'sourceName="Scale"', "lb", self.times(day, 25000, 0), pounds)

    def workouts(self, day: date) -> Iterator[str]:
        if self.random.random() < 0.4:
            minutes = self.random.randint(20, 70)
            self.truth[str(day)]["workout_minutes"] += minutes
            totals = (
                ("DistanceWalkingRunning", minutes / 10, "mi"),
                ("ActiveEnergyBurned", minutes * 9, "Cal"),
            )
            yield (
                f' <Workout workoutActivityType="HKWorkoutActivityTypeRunning" duration="{minutes}" '
                f'durationUnit="min" {self.device("Watch")} {self.times(day, 64800, minutes * 60)}>\n'
                + metadata("HKIndoorWorkout", 0)
                + "".join(
                    f'  <WorkoutStatistics type="{QUANTITY}{type}" sum="{total}" unit="{unit}"/>\n'
                    for type, total, unit in totals
                )
                + " </Workout>\n"
            )


def write_export(path: Path, days: int, seed: int = 0) -> Truth:
    """As in a real export, all of one kind come before the next kind."""
    diary = Diary(seed)
    kinds: list[Callable[[date], Iterator[str]]]
    kinds = [diary.heart, diary.walking, diary.energy, diary.meals, diary.sleep, diary.workouts]
    with path.open("w", encoding="utf-8") as file:
        file.write(HEAD)
        for kind in kinds:
            for ago in reversed(range(days)):
                file.writelines(kind(LAST_DAY - timedelta(ago)))
        file.write("</HealthData>\n")
    return diary.truth


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    parser.add_argument("--megabytes", type=int, default=50)
    given = parser.parse_args()
    write_export(given.path, given.megabytes * 10**6 // BYTES_A_DAY)
