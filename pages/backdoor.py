import streamlit as st

from robustviz.estimators.signatures import METHODS
from robustviz.studies.backdoor.experiment import TRIGGERS, Attack
from robustviz.ui import address
from robustviz.ui.applications.backdoor import explain, has_classes, show_experiment, show_own
from robustviz.ui.applications.own_table import own_table
from robustviz.ui.frame import frame
from robustviz.ui.scenario import seed_control

frame("Backdoor", "A network that learns to obey a trigger also learns to expose the poison.")
in_sight = st.sidebar.container()
about = "A late layer's activations for each training row, and the row's label."
own = own_table("backdoor_upload", "Label column", about)
own = own if own and has_classes(own) else None
with in_sight:
    about = "The talk's score needs the poison to be a label's widest direction."
    method = address.choice("Score", "signature", METHODS, "que", about, st.radio)
    about = "The defence is told it, and removes 1.5 times as much from a suspect label."
    shares = (0.01, 0.02, 0.03, 0.05, 0.1, 0.15, 0.2)
    eps = address.slider("Poisoned share of one label, ε", "eps", shares, Attack.eps, about)
    if own is None:
        triggers = {name: label for name, (label, _) in TRIGGERS.items()}
        about = "It is stamped in the bottom right corner."
        trigger = address.choice("Trigger", "trigger", triggers, Attack.trigger, about)
        digits, (left, right) = {str(digit): str(digit) for digit in range(10)}, st.columns(2)
        with left:
            about = "The digit that gets the trigger."
            source = address.choice("Source", "source_digit", digits, str(Attack.source), about)
        with right:
            about = "The label that it is given. It must differ from the source."
            target = address.choice("Target", "target_digit", digits, str(Attack.target), about)
        with st.expander("Advanced"):
            seed = seed_control()
        step = address.linked_number("backdoor_step", 1, 1, 5)
address.publish()

if own:
    show_own(own, eps, method)
elif source == target:
    st.info("Choose a target that differs from the source.")
else:
    show_experiment(Attack(int(source), int(target), trigger, eps, seed), method, step)
explain()
