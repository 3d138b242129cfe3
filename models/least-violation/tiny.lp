\ least-violation. The optimum is 0 exactly when the policy is realizable.
\ goal_objective: objective
\ v_slack_0: how far state 2 falls short
\ v_slack_1: how far state 3 falls short
\ c_l_fits_0_: prefer 4 over 1 in state 2
\ v_weight_0: the weight of feature 0, times 3.0
\ v_weight_2: the weight of feature 2, times 3.0
\ c_l_fits_1_: prefer 4 over 2 in state 2
\ c_l_fits_2_: prefer 4 over 3 in state 2
\ c_l_fits_3_: prefer 4 over 1 in state 3
\ v_weight_1: the weight of feature 1, times 2.598076211353316
\ c_l_fits_4_: prefer 4 over 2 in state 3
\ c_l_fits_5_: prefer 4 over 3 in state 3
\* Source Pyomo model name=tower-3-least-violation *\

min 
goal_objective:
+1 v_slack_0
+1 v_slack_1

s.t.

c_l_fits_0_:
+1 v_slack_0
-1.0 v_weight_0
+1 v_weight_2
>= 1

c_l_fits_1_:
+1 v_slack_0
+1 v_weight_0
+1 v_weight_2
>= 1

c_l_fits_2_:
+1 v_slack_0
-1.0 v_weight_0
+1 v_weight_2
>= 1

c_l_fits_3_:
+1 v_slack_1
-0.4999999999999998 v_weight_0
+1 v_weight_1
+1 v_weight_2
>= 1

c_l_fits_4_:
+1 v_slack_1
-0.5000000000000004 v_weight_0
-0.9999999999999997 v_weight_1
+1 v_weight_2
>= 1

c_l_fits_5_:
+1 v_slack_1
+1 v_weight_0
+1 v_weight_2
>= 1

bounds
   0 <= v_slack_0 <= +inf
   0 <= v_slack_1 <= +inf
   -inf <= v_weight_0 <= +inf
   -inf <= v_weight_1 <= +inf
   -inf <= v_weight_2 <= +inf
end
