"""The table of daily figures: where each comes from, how its records combine, and its units."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import fmean
from typing import Literal

# `moved` is a sum in which devices overlap, and `taken` one in which every entry counts.
Rule = Literal["moved", "taken", "mean", "lowest", "highest", "latest", "slept", "trained"]
Units = Mapping[str, float]  # what one of each is worth in the figure's own unit

SLEEP = "SleepAnalysis"
KCAL = {"kcal": 1, "Cal": 1, "cal": 0.001, "kJ": 1 / 4.184, "J": 1 / 4184}
KM = {"km": 1, "m": 0.001, "cm": 1e-5, "mi": 1.609344, "yd": 0.0009144, "ft": 0.0003048}
MINUTES = {"min": 1, "s": 1 / 60, "hr": 60, "h": 60}
_HOURS = {unit: worth / 60 for unit, worth in MINUTES.items()}
_GRAMS = {"g": 1, "mg": 0.001, "mcg": 1e-6, "kg": 1000, "oz": 28.349523125, "lb": 453.59237, "st": 6350.29318}
_KG = {unit: worth / 1000 for unit, worth in _GRAMS.items()}
_MG = {unit: worth * 1000 for unit, worth in _GRAMS.items()}
_ML = {
    **{"mL": 1, "ml": 1, "cL": 10, "dL": 100, "L": 1000, "l": 1000, "glass": 250, "glasses": 250},
    **{"fl_oz_us": 29.5735295625, "cup_us": 236.5882365, "pt_us": 473.176473},
    **{"fl_oz_imp": 28.4130625, "cup_imp": 284.130625, "pt_imp": 568.26125},
}
_COUNT = {"count": 1}
_RATE = {"count/min": 1, "count/s": 60}
_PERCENT = {"%": 100}  # the export gives a fraction
_MMHG = {"mmHg": 1, "kPa": 7.50062}


@dataclass(frozen=True)
class Figure:
    name: str
    label: str
    unit: str
    digits: int
    rule: Rule
    type: str = ""  # HealthKit's, without its prefix
    units: Units = field(default_factory=dict)

    @property
    def adds_up(self) -> bool:
        return self.rule in ("moved", "taken", "slept", "trained")

    def of_week(self, values: list[float]) -> float:
        """A day with no workout is a day of rest, so workouts are added up. All else is a daily mean."""
        return sum(values) if self.rule == "trained" else fmean(values)

    def rounded(self, value: float) -> float:
        return round(value, self.digits) if self.digits else round(value)

    def number(self, value: float) -> str:
        """As a person reads it: the larger it is, the fewer decimals it has."""
        digits = min(self.digits, 0 if abs(value) >= 200 else 1 if abs(value) >= 20 else 2)
        return f"{round(value, digits) + 0.0:,.15g}"

    def shown(self, value: float) -> str:
        return f"{self.number(value)} {self.unit}".strip()


GROUPS = {
    "Activity": (
        Figure("steps", "Steps", "", 0, "moved", "StepCount", _COUNT),
        Figure("active_kcal", "Active energy", "kcal", 1, "moved", "ActiveEnergyBurned", KCAL),
        Figure("resting_kcal", "Resting energy", "kcal", 1, "moved", "BasalEnergyBurned", KCAL),
        Figure("exercise_minutes", "Exercise", "min", 1, "moved", "AppleExerciseTime", MINUTES),
        Figure("distance_km", "Walking and running", "km", 3, "moved", "DistanceWalkingRunning", KM),
        Figure("cycling_km", "Cycling", "km", 3, "moved", "DistanceCycling", KM),
        Figure("swimming_km", "Swimming", "km", 3, "moved", "DistanceSwimming", KM),
        Figure("flights", "Flights climbed", "", 0, "moved", "FlightsClimbed", _COUNT),
    ),
    "Workouts": (
        Figure("workouts", "Workouts", "", 0, "trained"),
        Figure("workout_minutes", "Workout time", "min", 1, "trained"),
        Figure("workout_km", "Workout distance", "km", 3, "trained"),
        Figure("workout_kcal", "Workout energy", "kcal", 1, "trained"),
    ),
    "Sleep": (
        Figure("sleep_hours", "Sleep", "h", 3, "slept", units=_HOURS),
        Figure("deep_hours", "Deep sleep", "h", 3, "slept"),
        Figure("core_hours", "Core sleep", "h", 3, "slept"),
        Figure("rem_hours", "REM sleep", "h", 3, "slept"),
        Figure("nap_hours", "Naps", "h", 3, "slept"),
        Figure("awake_hours", "Awake at night", "h", 3, "slept"),
        Figure("in_bed_hours", "In bed", "h", 3, "slept"),
    ),
    "Heart": (
        Figure("resting_heart_rate", "Resting heart rate", "bpm", 1, "mean", "RestingHeartRate", _RATE),
        Figure("heart_rate", "Heart rate", "bpm", 1, "mean", "HeartRate", _RATE),
        Figure("heart_rate_min", "Lowest heart rate", "bpm", 1, "lowest", "HeartRate", _RATE),
        Figure("heart_rate_max", "Highest heart rate", "bpm", 1, "highest", "HeartRate", _RATE),
        Figure("hrv_ms", "Heart rate variability", "ms", 1, "mean", "HeartRateVariabilitySDNN", {"ms": 1}),
        Figure("vo2_max", "VO2 max", "mL/kg/min", 1, "latest", "VO2Max", {"mL/min·kg": 1, "mL/kg*min": 1}),
        Figure("systolic_mmhg", "Systolic pressure", "mmHg", 1, "mean", "BloodPressureSystolic", _MMHG),
        Figure("diastolic_mmhg", "Diastolic pressure", "mmHg", 1, "mean", "BloodPressureDiastolic", _MMHG),
        Figure("oxygen_percent", "Blood oxygen", "%", 1, "mean", "OxygenSaturation", _PERCENT),
        Figure("breathing_rate", "Breathing rate", "a minute", 1, "mean", "RespiratoryRate", _RATE),
    ),
    "Body": (
        Figure("weight_kg", "Weight", "kg", 2, "latest", "BodyMass", _KG),
        Figure("body_fat_percent", "Body fat", "%", 1, "latest", "BodyFatPercentage", _PERCENT),
        Figure("lean_mass_kg", "Lean mass", "kg", 2, "latest", "LeanBodyMass", _KG),
        Figure("bmi", "Body mass index", "", 1, "latest", "BodyMassIndex", _COUNT),
    ),
    "Nutrition": (
        Figure("water_ml", "Water", "mL", 1, "taken", "DietaryWater", _ML),
        Figure("food_kcal", "Food energy", "kcal", 1, "taken", "DietaryEnergyConsumed", KCAL),
        Figure("protein_g", "Protein", "g", 1, "taken", "DietaryProtein", _GRAMS),
        Figure("carbohydrates_g", "Carbohydrates", "g", 1, "taken", "DietaryCarbohydrates", _GRAMS),
        Figure("fat_g", "Fat", "g", 1, "taken", "DietaryFatTotal", _GRAMS),
        Figure("fiber_g", "Fiber", "g", 1, "taken", "DietaryFiber", _GRAMS),
        Figure("sugar_g", "Sugar", "g", 1, "taken", "DietarySugar", _GRAMS),
        Figure("caffeine_mg", "Caffeine", "mg", 1, "taken", "DietaryCaffeine", _MG),
    ),
}
FIGURES = {figure.name: figure for group in GROUPS.values() for figure in group}
MAIN = ("steps", "active_kcal", "workout_minutes", "sleep_hours", "resting_heart_rate", "water_ml")

Days = dict[str, dict[str, float]]  # by ISO date and then by figure; what was not recorded is absent
