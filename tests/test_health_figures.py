"""The figures that `rci health` works out from an export."""

import pytest
from health_export import write_export
from health_exports import PHONE, WATCH, export, record, sleep, steps, times
from hypothesis import given, settings
from hypothesis import strategies as st

from rci_agent.health.assistant import health
from rci_agent.health.merging import Coverage, merged


@pytest.fixture
def read(tmp_path):
    return lambda *elements: health(export(tmp_path / "export.xml", *elements))


def column(person, name):
    return {int(day[-2:]): figures[name] for day, figures in person.to_json()["days"].items()}


@pytest.mark.parametrize(
    ("watch", "model"),
    [(WATCH, ""), ("安的Apple Watch", ""), ("Montre de Zoé", ""), ("Zeitmesser", "Watch"), (PHONE, "Watch")],
)
def test_the_watch_comes_first_and_the_phone_adds_what_it_alone_saw(read, watch, model):
    person = read(
        steps(900, "1 10:00", "1 10:10", source=PHONE, model="iPhone"),
        steps(1000, "1 10:00", "1 10:10", source=watch, model=model),
        steps(400, "1 10:05", "1 10:15", source="A Weight Watchers app"),
        steps(50, "1 15:00", "1 15:10", source=PHONE, model="iPhone"),
    )
    assert column(person, "steps") == {1: 1000 + 200 + 50}


def test_steps_that_were_typed_in_count_beside_the_watch_s(read):
    typed = f"""<Record type="HKQuantityTypeIdentifierStepCount" sourceName="Santé" unit="count" value="5000"
        {times("1 10:05", "1 10:05")}><MetadataEntry key="HKWasUserEntered" value="1"/></Record>"""
    assert round(column(read(steps(100, "1 10:00", "1 10:10"), typed), "steps")[1]) == 5100


def test_an_app_s_total_for_the_day_adds_only_what_the_devices_missed(read):
    person = read(steps(9000, "1 10:00", "1 12:00"), steps(9500, "1 00:00", "1 23:59", source="Band"))
    assert column(person, "steps") == {1: 9500}


def test_a_walk_across_midnight_is_shared_out_and_its_copy_is_not_counted(read):
    walk = steps(300, "1 23:50", "2 00:20")
    assert column(read(walk, walk, steps(7, "2 23:50", "3 00:00")), "steps") == {1: 100, 2: 207}


def test_a_night_counts_whole_for_the_day_on_which_it_ends(read):
    person = read(
        sleep("InBed", "1 21:00", "2 08:00", PHONE),
        sleep("AsleepCore", "1 22:00", "1 23:00"),
        sleep("AsleepDeep", "1 23:00", "1 23:30"),
        sleep("Awake", "1 23:30", "2 00:00"),
        sleep("AsleepREM", "2 00:00", "2 06:00"),
        sleep("Asleep", "1 22:30", "2 06:30", "Dozer"),
        sleep("AsleepUnspecified", "1 22:30", "2 06:15", "Another"),
        sleep("AsleepUnspecified", "2 14:00", "2 15:00"),
        sleep("AsleepCore", "2 22:00", "2 23:30"),
        sleep("AsleepCore", "3 02:30", "3 06:00"),
        sleep("InBed", "3 23:00", "4 07:00", PHONE),
    )
    assert column(person, "sleep_hours") == {2: 9, 3: 5, 4: None}
    hours = {"core": 1, "deep": 0.5, "rem": 6, "awake": 0.5, "nap": 1, "in_bed": 11, "sleep": 9}
    assert person.days["2031-03-02"] == {f"{name}_hours": value for name, value in hours.items()}


def test_a_correlation_s_copy_is_not_counted_but_two_equal_entries_are(read):
    glass = record("DietaryWater", 250, "mL", "1 08:00", source="App")
    pressure = record("BloodPressureSystolic", 120, "mmHg", "1 08:00")
    person = read(glass, f"<Correlation>{glass}{pressure}</Correlation>", glass)
    assert person.days == {"2031-03-01": {"water_ml": 500, "systolic_mmhg": 120}}


def test_units_are_converted_and_what_cannot_be_read_is_named(read):
    person = read(
        record("DietaryWater", 8, "fl_oz_us", "1 08:00"),
        record("DietaryWater", 0.5, "L", "1 09:00"),
        record("DietaryWater", 3, "firkin", "1 10:00"),
        *(record("DietaryWater", bad, "mL", "1 10:00") for bad in ("nan", "-5", "", "1e999")),
        record("ActiveEnergyBurned", 418.4, "kJ", "1 08:00", "1 09:00"),
        record("ActiveEnergyBurned", 50, "Cal", "1 09:00", "1 10:00"),
        record("DistanceWalkingRunning", 1, "mi", "1 08:00", "1 09:00"),
        record("BodyMass", 150, "lb", "1 20:00"),
        record("BodyMass", 90, "kg", "1 07:00"),
        record("BodyFatPercentage", 0.215, "%", "1 07:00"),
        steps(5, "1 09:00").replace("09:00:00", "9:00:00\u202fPM"),
    )
    day = person.to_json()["days"]["2031-03-01"]
    assert {name: value for name, value in day.items() if value is not None} == {
        **{"water_ml": 736.6, "active_kcal": 150, "distance_km": 1.609},
        **{"weight_kg": 68.04, "body_fat_percent": 21.5, "steps": 5},
    }
    assert day["sleep_hours"] is None
    assert [note.rpartition(" ")[2] for note in person.notes] == ["4.", "1."] and "firkin" in person.notes[1]


def test_a_workout_s_dense_readings_do_not_outweigh_the_rest_of_the_day(read):
    run = (record("HeartRate", 150, "count/min", f"1 18:0{minute}") for minute in range(10))
    day = read(record("HeartRate", 50, "count/min", "1 03:00"), *run).days["2031-03-01"]
    assert day == {"heart_rate": 100, "heart_rate_min": 50, "heart_rate_max": 150}


def test_workouts_have_totals_in_either_form_and_count_once(read):
    def workout(source, start, end, more="", inner=""):
        return f'<Workout workoutActivityType="HKWorkoutActivityTypeRunning" sourceName="{source}" {times(start, end)} {more}>{inner}</Workout>'

    twice = times("1 08:00", "1 09:00").replace("endDate", "startDate")  # as iOS 16 wrote it
    distance = f'<WorkoutStatistics type="HKQuantityTypeIdentifierDistanceWalkingRunning" {twice} sum="5" unit="mi"/>'
    person = read(
        workout("Strava", "1 07:59", "1 09:01", 'totalDistance="8" totalDistanceUnit="km"'),
        workout(
            WATCH,
            "1 08:00",
            "1 09:00",
            'duration="55" durationUnit="min"',
            f"{distance}<WorkoutActivity>{distance}</WorkoutActivity>",
        ),
        workout(WATCH, "2 08:00", "2 08:30", 'totalEnergyBurned="836.8" totalEnergyBurnedUnit="kJ"'),
    )
    assert person.workouts == [
        {"day": "2031-03-01", "activity": "Running", "minutes": 55, "km": 8.047, "kcal": None},
        {"day": "2031-03-02", "activity": "Running", "minutes": 30, "km": None, "kcal": 200},
    ]
    assert column(person, "workouts") == {1: 1, 2: 1}


def test_a_week_starts_on_monday_and_its_mean_leaves_out_unrecorded_days(read):
    weeks = read(steps(10, "2 09:00"), steps(100, "3 09:00"), steps(300, "9 09:00")).weeks()
    assert list(weeks) == ["2031-02-24", "2031-03-03"]
    assert weeks["2031-03-03"]["steps"] == {"total": 400, "mean": 200, "days": 2}
    assert weeks["2031-03-03"]["water_ml"] is None


def test_a_generated_export_gives_the_figures_that_it_was_made_from(tmp_path):
    truth = write_export(tmp_path / "export.xml", days=6, seed=1000)
    days = health(tmp_path).days
    assert list(days) == sorted(truth)
    for day, figures in truth.items():
        assert {name: days[day][name] for name in figures} == pytest.approx(figures)


SPANS = st.lists(st.tuples(st.integers(0, 40), st.integers(1, 12)), max_size=8, unique=True)


@settings(derandomize=True, deadline=None, max_examples=80)
@given(SPANS)
def test_each_second_is_claimed_once(spans):
    coverage, taken = Coverage(), set()
    for start, length in spans:
        seconds = set(range(start, start + length))
        assert coverage.claim(start, start + length) == len(seconds - taken)
        taken |= seconds


@settings(derandomize=True, deadline=None, max_examples=80)
@given(SPANS)
def test_merging_agrees_with_counting_second_by_second(spans):
    samples = [
        (start, start + length, 0, rank, length * (rank + 1)) for rank, (start, length) in enumerate(spans)
    ]
    rates = {
        second: rank + 1 for start, stop, _, rank, _ in reversed(samples) for second in range(start, stop)
    }
    assert sum(sample[4] for sample in merged(sorted(samples))) == pytest.approx(sum(rates.values()))
