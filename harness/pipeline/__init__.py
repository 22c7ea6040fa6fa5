"""The gateway's group pipeline. `gateway.py` shows the order of the stages.

Nothing here touches pandas, files, the clock or the network.
"""
