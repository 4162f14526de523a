import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def clinic():
    """Invented visits, with text, gaps and repeated patients. Pressure follows age and smoking."""
    rng = np.random.default_rng(0)
    data = pd.DataFrame(
        {
            "paciente": [f"p{number // 4}" for number in range(400)],
            "idade": rng.integers(20, 80, 400).astype(float),
            "fuma": rng.choice(["não", "sim"], 400),
            "ruido": rng.normal(size=400),
        }
    )
    data["pressao"] = 100 + data["idade"] / 2 + 30 * (data["fuma"] == "sim") + rng.normal(0, 5, 400)
    data.loc[::25, "idade"] = np.nan
    return data
