"""Word alignment: the IBM models and the HMM, trained by EM."""
