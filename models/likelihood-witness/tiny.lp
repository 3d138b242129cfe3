\ likelihood-witness. A relaxation: ties pass, so the optimum is a lower bound
\     .
\ goal_objective: objective
\ v_draws_0: how often 'H' is shown
\ v_draws_1: how often 'T' is shown
\ c_l_atleast_: at_least
\ c_u_atmost_: at_most
\ c_l_beats_0_: be no less likely than 'heads'
\ c_l_beats_1_: be no less likely than 'fair'
\ c_l_beats_2_: be no less likely than 'tails'
\* Source Pyomo model name=coins-likelihood-witness *\

min 
goal_objective:
+1 v_draws_0
+1 v_draws_1

s.t.

c_l_atleast_:
+1 v_draws_0
+1 v_draws_1
>= 1

c_u_atmost_:
+1 v_draws_0
+1 v_draws_1
<= 8

c_l_beats_0_:
-0.6309297535714575 v_draws_0
+1 v_draws_1
>= -1.08e-07

c_l_beats_1_:
-1.0 v_draws_0
+0.8170594925112872 v_draws_1
>= -1.08e-07

c_l_beats_2_:
+1 v_draws_0
-0.415037499278844 v_draws_1
>= -1.08e-07

bounds
   0 <= v_draws_0 <= 8
   0 <= v_draws_1 <= 8
general
  v_draws_0
  v_draws_1
end
