def retrieved_the_fact(response, row):
    """Tells a retrieval miss from a bad answer."""
    found = any(row["fact"] in passage for passage in response["context"])
    return {"score": float(found), "reasoning": f"{len(response['context'])} passages were retrieved."}
