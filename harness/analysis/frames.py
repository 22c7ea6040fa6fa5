from harness.runs.frames import table_of as table_of  # until study.py has moved
