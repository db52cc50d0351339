"""What the GAN page says about its pictures and its recipes."""

import streamlit as st

OWN_GAME = (
    "The generator starts at the triangle and follows the arrows, towards where the "
    "discriminator thinks rows look real. It ends where only the outliers give it away. "
    "The fast recipe adds to the paper's: see the notes below."
)
SCORING = (
    "A rule is proper when an honest forecast earns most, which holds exactly when its expected "
    "reward G is convex. Each one gives an f‑divergence, and any discriminator gives a "
    "lower bound on it."
)


def explain_game() -> None:
    with st.expander("About this game, these panels, and what the fast recipe adds"):
        st.latex(
            r"\hat\theta=\arg\min_\theta\max_{T}\;\frac1n\sum_{i=1}^n S(T(X_i),1)"
            r"+\mathbb E_{X\sim P_\theta}\,S(T(X),0)"
        )
        st.markdown(
            "At the game's optimum the squared error is of order $d/n+\\varepsilon^2$, whatever "
            "the outliers and without knowing $\\varepsilon$ (Gao, Liu, Yao and Zhu 2018; Gao, Yao "
            "and Zhu 2019).\n\n"
            "- **Ellipses** lie at two standard deviations; the dashed green one is the truth.\n"
            "- **The heat map** is the discriminator's forecast. Above two dimensions it is "
            "averaged over generated rows' other coordinates.\n"
            "- **Arrows** show where the discriminator pulls generated rows. The last panel "
            "counts its forecasts for clean, outlying and generated rows, in their colours.\n"
            "- **The objective** is the discriminator's lower bound on the divergence, on one "
            "batch. Outliers keep it above 0.\n"
            "- **The oracle** is maximum likelihood on the clean rows alone. It, the colours, the "
            "plane and the errors use the truth, which the GAN never sees. A scatter game is told "
            "the clean law's ν, without which a scatter has no scale.\n\n"
            "**The fast recipe** plays the paper's game with these changes. The theorems do not "
            "cover it, and its errors are no reproduction of the published ones.\n\n"
            "- It tests whether the rows are round, and learns a shape only if they are not.\n"
            "- A full shape starts from a refit on the nearest rows, which is already a rough "
            "robust estimate. The error panel shows that start beside the result.\n"
            "- The discriminator has linear, quadratic and radial terms beside its hidden layer, "
            "and damps distant rows. It learns by Adam.\n"
            "- The generator learns in its own whitened frame, feels only part of the outliers' "
            "pull, and ignores outward pulls on its tail. The later part of its path is averaged.\n"
            "- A learned radius is a Student law bent by a cubic, not a network, and is "
            "calibrated on its lower quartile.\n"
            "- TV pays a penalty on large logits."
        )


def explain_scoring() -> None:
    with st.expander("The formulas"):
        st.markdown("Savage's representation of a proper rule, and the divergence that it gives:")
        st.latex(r"S(t,1)=G(t)+(1-t)\,G'(t),\qquad S(t,0)=G(t)-t\,G'(t)")
        st.latex(r"f(x)=\tfrac{1+x}{2}\left(G\!\left(\tfrac{x}{1+x}\right)-G(\tfrac12)\right)")
        st.latex(r"D_f(P\|Q)=\int q\,f(p/q)\;\ge\;\mathbb E_P[T]-\mathbb E_Q[f^*(T)]")
        st.markdown(
            "Real and generated rows are equally likely here, so the zero-one score gives half the "
            "total variation distance. It has no slope, so its discriminator is paid the forecast "
            "itself. The example's expectations are integrals, not samples."
        )
