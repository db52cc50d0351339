"""Plant a backdoor in a network, find its poison and retrain (Tran, Li and Madry 2018)."""
