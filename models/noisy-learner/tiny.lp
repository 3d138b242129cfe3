\ noisy-learner. The optimum is the size of the smallest lesson.
\ goal_objective: objective
\ v_show_0: show 1
\ v_show_1: show 2
\ v_show_2: show 3
\ c_l_cover_0_: refute '{1}'
\ other__5: ONE_VAR_CONSTANT
\ c_l_cover_1_: refute '{2}'
\ c_l_cover_2_: refute '{3}'
\ c_l_cover_3_: refute '{}'
\ c_e_count_1_: count[1]
\ v_refuted_1: refuted[1]
\ c_e_count_2_: count[2]
\ v_refuted_2: refuted[2]
\ c_e_count_3_: count[3]
\ v_refuted_3: refuted[3]
\ c_u_secant_1_1_: secant[1,1]
\ v_excess_1: excess[1]
\ c_u_secant_1_2_: secant[1,2]
\ c_u_secant_2_1_: secant[2,1]
\ v_excess_2: excess[2]
\ c_u_secant_2_2_: secant[2,2]
\ c_u_secant_3_1_: secant[3,1]
\ v_excess_3: excess[3]
\ c_u_goal_: goal
\ v_surplus: surplus
\* Source Pyomo model name=singletons-empty-3-noisy-learner *\

min 
goal_objective:
+1.0 v_show_0
+1.0 v_show_1
+1.0 v_show_2

s.t.

c_l_cover_0_:
+0 other__5
>= 0.0

c_l_cover_1_:
+1 v_show_0
+1 v_show_1
>= 1.0

c_l_cover_2_:
+1 v_show_0
+1 v_show_2
>= 1.0

c_l_cover_3_:
+1 v_show_0
>= 1.0

c_e_count_1_:
-1 v_show_0
-1 v_show_1
+1 v_refuted_1
= 0

c_e_count_2_:
-1 v_show_0
-1 v_show_2
+1 v_refuted_2
= 0

c_e_count_3_:
-1 v_show_0
+1 v_refuted_3
= 0

c_u_secant_1_1_:
-0.5066666666666667 v_refuted_1
-1 v_excess_1
<= -1.14

c_u_secant_1_2_:
-0.10133333333333334 v_refuted_1
-1 v_excess_1
<= -0.32933333333333337

c_u_secant_2_1_:
-0.5066666666666667 v_refuted_2
-1 v_excess_2
<= -1.14

c_u_secant_2_2_:
-0.10133333333333334 v_refuted_2
-1 v_excess_2
<= -0.32933333333333337

c_u_secant_3_1_:
-0.17333333333333334 v_refuted_3
-1 v_excess_3
<= -0.39

c_u_goal_:
+1 v_excess_1
+1 v_excess_2
+1 v_excess_3
-1 v_surplus
<= 1.0

bounds
   1 <= other__5 <= 1
   0 <= v_show_0 <= 1
   0 <= v_show_1 <= 1
   0 <= v_show_2 <= 1
   0 <= v_refuted_1 <= +inf
   0 <= v_refuted_2 <= +inf
   0 <= v_refuted_3 <= +inf
   0 <= v_excess_1 <= +inf
   0 <= v_excess_2 <= +inf
   0 <= v_excess_3 <= +inf
   -1 <= v_surplus <= 1e-06
binary
  v_show_0
  v_show_1
  v_show_2
end
