"""Long texts by recursive reprompting and revision (Re3: Yang, Tian, Peng and Klein, 2022)."""
