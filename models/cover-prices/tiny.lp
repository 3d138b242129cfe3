\ cover-prices. No lesson costs less than minus the optimum.
\ goal_objective: objective
\ v_price_0: the ray of 7 over 1 in state 2
\ v_price_1: the ray of 7 over 2 in state 2
\ v_price_2: the ray of 7 over 1 in state 3
\ v_price_3: the ray of 7 over 2 in state 3
\ v_price_4: the ray of 7 over 1 in state 4
\ v_price_5: the ray of 7 over 3 in state 4
\ v_price_6: the ray of 7 over 1 in state 5
\ v_price_7: the ray of 7 over 2 in state 5
\ v_price_8: the ray of 7 over 3 in state 5
\ v_price_9: the ray of 7 over 4 in state 5
\ v_price_10: the ray of 7 over 1 in state 6
\ v_price_11: the ray of 7 over 5 in state 6
\ c_u_affordable_0_: state 2 is not overpaid
\ c_u_affordable_1_: state 3 is not overpaid
\ c_u_affordable_2_: state 4 is not overpaid
\ c_u_affordable_3_: state 5 is not overpaid
\ c_u_affordable_4_: state 6 is not overpaid
\* Source Pyomo model name=tower-6-cover-prices *\

min 
goal_objective:
-1 v_price_0
-1 v_price_1
-1 v_price_2
-1 v_price_3
-1 v_price_4
-1 v_price_5
-1 v_price_6
-1 v_price_7
-1 v_price_8
-1 v_price_9
-1 v_price_10
-1 v_price_11

s.t.

c_u_affordable_0_:
+1 v_price_0
+1 v_price_1
<= 1.0

c_u_affordable_1_:
+1 v_price_1
+1 v_price_2
+1 v_price_3
<= 1.0

c_u_affordable_2_:
+1 v_price_0
+1 v_price_1
+1 v_price_4
+1 v_price_5
<= 1.0

c_u_affordable_3_:
+1 v_price_1
+1 v_price_6
+1 v_price_7
+1 v_price_8
+1 v_price_9
<= 1.0

c_u_affordable_4_:
+1 v_price_0
+1 v_price_1
+1 v_price_2
+1 v_price_3
+1 v_price_10
+1 v_price_11
<= 1.0

bounds
   0 <= v_price_0 <= +inf
   0 <= v_price_1 <= +inf
   0 <= v_price_2 <= +inf
   0 <= v_price_3 <= +inf
   0 <= v_price_4 <= +inf
   0 <= v_price_5 <= +inf
   0 <= v_price_6 <= +inf
   0 <= v_price_7 <= +inf
   0 <= v_price_8 <= +inf
   0 <= v_price_9 <= +inf
   0 <= v_price_10 <= +inf
   0 <= v_price_11 <= +inf
end
